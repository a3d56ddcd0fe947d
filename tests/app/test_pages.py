"""What holds across pages, and the "Your chat" page, run without a browser. Each lesson has its own tests."""

import json
import shlex

import pytest

from ctxlab.course.lessons import lessons
from ctxlab.formats.scenario import Scenario
from ctxlab.ui import jobs
from ctxlab.ui.memo import SHARED, Memo
from ctxlab.ui.shell import script_of
from tests.app.test_cli import ctxlab
from tests.chats import assistant, small_talk, user
from tests.pages import alerts, frames, shown, visit

PAGES = ["your-chat", *(slug for slug in lessons() if script_of(slug).exists())]
LOCKER = [user("My <i>locker</i> is Z-4417."), *small_talk(40, assistant), assistant("So Z-4417?"), user("Last words")]


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def paste(text, app=None, **settings):
    app = visit("your-chat", app, source="paste", **settings)
    app.text_area(key="pasted.area").set_value(text if isinstance(text, str) else json.dumps(text))
    return press(app, "Analyse")


def upload(app, name, text):
    return app.file_uploader[0].set_value((name, text.encode(), "text/plain")).run()


def add_facts(app, text):
    return next(area for area in app.text_area if area.label.startswith("Add facts")).set_value(text).run()


def which_chat(app):
    return " ".join(text.value for text in app.text)


def link(app):
    return app.session_state["settings"]["your-chat"]


@pytest.mark.parametrize("slug", PAGES)
def test_every_tab_draws(slug):
    app = visit(slug)
    assert len(app.title) == 1
    assert alerts(app) == set()
    for name in [tab.label for tab in app.tabs]:
        assert alerts(visit(slug, app, tab=name)) == set(), name


@pytest.mark.parametrize("value", ["-1", "0", "99999999999999999999", "nan", "<b>", ""])
@pytest.mark.parametrize("slug", PAGES)
def test_a_link_with_impossible_values_still_opens(slug, value):
    keys = "window message reply margin last tokens layers heads size requests calls call cap depth tab chat policy"
    app = visit(slug, **dict.fromkeys(keys.split(), value))
    assert not any("went wrong" in text for text in alerts(app))
    assert frames(app)


def test_a_released_link_sets_the_audit():
    app = visit(
        "your-chat", source="sample", chat="billing", window="3000", reply="500", margin="50", policy="truncate"
    )
    assert shown(app).startswith("In a window of 3,000, the policy “truncate” drops the system prompt")
    assert "--window 3000 --reply 500 --margin 50 --policy truncate" in app.code[0].value
    assert "This is a sample" in which_chat(app)


def test_the_page_opens_on_the_finding_and_the_lessons_show_that_call():
    app = paste(LOCKER, window="300", reply="20")
    assert shown(app).startswith("In a window of 300, the policy “sliding” drops “Z-4417” (message 1) before call 21")
    assert "Call 21 follows message 41" in shown(app)
    for slug in ("window", "sliding-window", "policies", "cost"):
        for tab in [tab.label for tab in visit(slug, app, chat="own").tabs]:
            assert not any("went wrong" in text for text in alerts(visit(slug, app, chat="own", tab=tab))), (slug, tab)
    lesson = "".join(frames(visit("sliding-window", app, chat="own")))
    assert "&lt;i&gt;locker" in lesson
    assert "So Z-4417" not in lesson
    assert "Last words" not in lesson

    visit("your-chat", app, loaded="1", window="400", reply="30", call="3")
    own = app.session_state["own"]()
    assert (own.conversation.messages, own.window, own.reply) == (LOCKER[:5], 400, 30)


@pytest.mark.parametrize("slug", ["your-chat", "sliding-window"])
def test_a_link_to_a_loaded_chat_shows_another_visitor_neither_it_nor_the_sample(slug):
    app = paste(LOCKER)
    stranger = visit(slug, **(link(app) if slug == "your-chat" else {"chat": "own"}))
    assert "no longer here" in alerts(stranger).pop()
    assert len(frames(stranger)) == 1


def test_a_chat_is_named_survives_a_broken_file_and_can_be_removed():
    app = upload(visit("your-chat", window="300", reply="20"), "good.json", json.dumps(LOCKER))
    assert (which_chat(app), link(app)["window"]) == ("Loaded: good.json", "300")
    assert app.file_uploader[0].value is None, "the uploaded bytes are let go"
    upload(app, "bad.json", '{"messages": [,]}')
    assert "bad.json could not be read" in alerts(app).pop()
    assert "no call" in alerts(upload(app, "odd.json", json.dumps([assistant("Hello.")]))).pop()
    assert (which_chat(app), "Z-4417" in shown(app)) == ("Loaded: good.json", True)
    # A browser sends the URL that the bar has written.
    app.query_params.update(link(app))
    press(app, "Remove this chat")
    assert "This is a sample" in which_chat(app)
    assert "Z-4417" not in shown(app)
    assert "own" not in app.session_state


def test_a_bad_paste_names_its_cause_is_kept_and_shows_no_sample():
    app = paste('{"messages": [,]}')
    assert "line 1, column" in alerts(app).pop()
    assert len(frames(app)) == 1
    assert app.text_area(key="pasted.area").value == '{"messages": [,]}'


def test_the_visitor_says_who_is_who_and_the_command_knows_it_too(tmp_path):
    transcript = tmp_path / "chat.txt"
    transcript.write_text("Kim Ode: My locker is 4417.\nLee: Noted.\nKim Ode: Which was it?\nLee: It was 4417.")
    app = paste(transcript.read_text())
    assert "Say who is who" in alerts(app).pop()
    for menu, role in zip(app.selectbox, ["user", "assistant"], strict=True):
        menu.set_value(role)
    press(app.run(), "Read it that way")
    assert alerts(app) == set()
    assert "Call 2 follows message 3" in shown(app)
    _, *arguments = shlex.split(app.code[0].value.replace("FILE", shlex.quote(str(transcript))))
    assert "Call 2 of 2" in ctxlab(*arguments).stdout


def test_facts_are_added_and_removed_for_one_chat_alone():
    app = add_facts(paste(LOCKER), "\n".join(f"Extra {number}!" for number in range(21)))
    assert "Extra 19!" in shown(app)
    assert "Not tracked: Extra 20!" in alerts(app).pop()
    app.multiselect[0].set_value([0]).run()
    assert "✗ Z-4417" not in shown(app)
    paste(LOCKER[:-1], app)
    assert ("Extra" in shown(app), "✗ Z-4417" in shown(app)) == (False, True)


def test_the_server_does_not_open_a_visitors_chat(monkeypatch):
    app = visit("your-chat")
    for name in ("read_scenarios", "with_facts", "run_of"):
        monkeypatch.setattr(jobs, name, None)
    upload(app, "chat.json", json.dumps(LOCKER))
    assert (alerts(app), "Z-4417" in shown(app)) == (set(), True)


@pytest.fixture
def shared_arguments(monkeypatch):
    """Every argument of the work that goes through the shared memo."""
    seen = []
    call = Memo.__call__

    def spy(memo, work, *arguments, **options):
        if memo is SHARED:
            seen.extend([*arguments, *options.values()])
        return call(memo, work, *arguments, **options)

    monkeypatch.setattr(Memo, "__call__", spy)
    return seen


def paste_a_chat():
    return visit("sliding-window", paste(LOCKER), chat="own")


def add_a_fact_to_the_sample():
    return add_facts(visit("your-chat"), "Z-4417")


def edit_the_refund_chat():
    areas = visit("policies", tab="Change it").text_area
    area = next(area for area in areas if "User:" in area.value and "A-1002" in area.value)
    return area.set_value(area.value.replace("A-1002", "Z-4417")).run()


@pytest.mark.parametrize("bring_text", [paste_a_chat, add_a_fact_to_the_sample, edit_the_refund_chat])
def test_a_visitors_text_stays_out_of_the_shared_memo(bring_text, shared_arguments):
    app = bring_text()
    assert "Z-4417" in "".join(frames(app))
    assert shared_arguments, "the built-in chats do use the shared memo"
    chats = [argument.chat.unpacked() for argument in shared_arguments if isinstance(argument, jobs.Question)]
    assert "Z-4417" not in repr([shared_arguments, chats])
    assert not any(argument.private for argument in shared_arguments if isinstance(argument, Scenario))
