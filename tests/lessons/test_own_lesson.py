"""An instructor adds a lesson in TOML alone, and is told where a mistake is."""

import json
import re

import pytest

from ctxlab import CtxlabError
from ctxlab.core.paths import ROOT
from ctxlab.course.lessons import Lesson, lessons, parts
from ctxlab.course.player import payload
from tests.app.test_cli import ctxlab
from tests.chats import assistant, small_talk, user
from tests.pages import text_of

[EXAMPLE] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "lessons.md").read_text("utf-8"), re.S)
SCENARIO = {
    "format": "ctxlab-scenario",
    "version": 1,
    "facts": [{"name": "the <b>locker</b>", "spellings": ["4417"]}],
    "messages": [user("My <script>locker</script> is 4417."), *small_talk(38, assistant), assistant("Bye.")],
}
PREDICTION = """
[steps.predict]
heading = "Guess."
question = "How many facts are lost?"
options = ["0", "1"]
answer = "{facts_lost}"
set = { last = 40 }
"""


def write_own_lesson(folder):
    (folder / "chat.json").write_text(json.dumps(SCENARIO))
    (folder / "our-bot.toml").write_text(EXAMPLE + PREDICTION)
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_own_lesson(tmp_path)


def test_the_docs_example_joins_the_course(folder, monkeypatch):
    monkeypatch.setenv("CTXLAB_LESSONS", str(folder))
    lessons.cache_clear()
    try:
        lesson = lessons()["our-bot"]
        assert parts()[-1].slugs == ["our-bot"]
    finally:
        lessons.cache_clear()
    lesson.check()
    [step] = payload.lesson_page(lesson)["steps"]
    assert text_of(step["heading"]) == "Our bot keeps only 4 messages."
    assert "lost 1 of 1 facts" in text_of(step["text"])
    assert step["prediction"]["answer"] == 1
    assert "&lt;script&gt;" in step["frame"].html
    assert "<b>locker" not in step["frame"].html
    assert [lesson.steps[0].frame({"last": last}).done for last in (39, 40)] == [False, True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_a_file_saved_on_windows_reads_the_same(folder, encoding):
    (folder / "our-bot.toml").write_bytes(EXAMPLE.replace("\n", "\r\n").encode(encoding))
    Lesson.read(folder / "our-bot.toml").check()


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('heading = "Our', 'headng = "Our', "headng"),
        ("minutes = 5", 'minutes = "five"', "minutes"),
        ("minutes = 5", "minutes = ", "line 2"),
        ("chat.last_messages", "chat.last_mesages", "step 1 > scene.*chat.last_messages"),
        ("chat.last_messages", "last_messages", "step 1 > scene"),
        ("last = 4 }", "lst = 4 }", "step 1 > set.*'lst'"),
        ("last = 4 }", 'last = "4" }', "step 1 > set.*'last'"),
        ('"chat.json"', '"missing.json"', "step 1 > set.*missing.json"),
        ('["last"]', '["window"]', "controls > window"),
        ('["last"]', '["chat"]', "controls > chat"),
        ('["last"]', '["last"]\nstops = { last = "many" }', "controls > last"),
        ('["last"]', '["last"]\nstops = { lst = [1] }', "step 1 > stops"),
        ("{facts_lost} of", "{fact_lost} of", "step 1 > text.*facts_lost"),
        ("{last:message}", "{lost:.1f}x{scene}", "step 1 > heading"),
        ("kept = 4", "kept = 5", "step 1 > check.*kept is 4"),
        ("kept = 4", "kept = { atleast = 4 }", "step 1 > check.*at_least"),
        ("dropped = 0", "droped = 0", "step 1 > challenge"),
        ("solution = { last = 40 }", "solution = { last = 20 }", "challenge.*does not reach"),
        ('["0", "1"]', '["0", "2"]', "step 1 > predict.*'1'"),
        ('["last"]', '["last"]\nwords = { chat.hole = "All." }', "step 1 > words.*chat.whole"),
        ("[[steps]]", '[words.chat]\nlost_nmed = "Gone."\n[[steps]]', "words.*lost_named"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(folder, old, new, named):
    path = folder / "our-bot.toml"
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(CtxlabError, match=rf"our-bot\.toml.*{named}"):
        Lesson.read(path).check()


def test_the_command_stops_at_a_mistake_and_at_an_empty_scenario(folder):
    (folder / "our-bot.toml").write_text(EXAMPLE.replace("kept = 4", "kept = 5"))
    done = ctxlab("--lessons", folder)
    assert (done.returncode, "our-bot.toml" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    (folder / "empty.json").write_text(json.dumps({**SCENARIO, "messages": []}))
    done = ctxlab("--scenario", folder / "empty.json")
    assert (done.returncode, "no messages" in done.stderr) == (2, True)
