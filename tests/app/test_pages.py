"""What holds across pages, and the "Your chat" page, run without a browser. Each lesson has its own tests."""

import json
import shlex
from unittest.mock import Mock

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from ctxlab.core.conversation import Conversation
from ctxlab.course.lessons import lessons
from ctxlab.formats.scenario import Scenario
from ctxlab.ui import jobs, pool, server
from ctxlab.ui.memo import SHARED, SHARED_FRAMES, Memo
from ctxlab.ui.shell import script_of
from tests.app.test_cli import ctxlab
from tests.chats import assistant, small_talk, user
from tests.pages import alerts, disconnect, frames, paste, press, shown, visit

PAGES = ["your-chat", *(slug for slug in lessons() if script_of(slug).exists())]
LOCKER = [user("My <i>locker</i> is Z-4417."), *small_talk(40, assistant), assistant("So Z-4417?"), user("Last words")]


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


@pytest.mark.parametrize("slug", PAGES)
def test_a_link_with_impossible_values_still_opens(slug):
    keys = "window message reply margin last tokens layers heads size requests calls call cap depth tab chat policy"
    app = None
    for value in ("-1", "0", "99999999999999999999", "nan", "<b>", ""):
        app = visit(slug, app, **dict.fromkeys(keys.split(), value))
        assert not any("went wrong" in text for text in alerts(app)), value
        assert frames(app), value


@pytest.mark.parametrize("lab", ["injection", "stale", "leak", "secrets"])
def test_every_lab_of_risks_draws_whether_or_not_a_step_shows_it(lab):
    app = visit("risks", lab=lab)
    assert (alerts(app), "✗" in shown(app)) == (set(), True)


def test_a_released_link_sets_the_audit():
    app = visit(
        "your-chat", source="sample", chat="billing", window="3000", reply="500", margin="50", policy="truncate"
    )
    assert "✗ the system prompt" in shown(app)
    assert "--window 3000 --reply 500 --margin 50 --policy truncate" in app.code[-1].value
    assert "This is a sample" in which_chat(app)


def test_the_page_opens_on_the_run_and_the_lessons_show_the_chosen_call():
    app = paste(LOCKER, window="300", reply="20")
    visit("your-chat", app, loaded="1", window="300", reply="20", call="21")
    assert 'data-distance="calls"' in frames(app)[0]
    assert [header.value for header in app.header][-1] == "What if it were trimmed?"
    assert "Call 21 follows message 41" in shown(app)
    for slug in ("window", "sliding-window", "policies"):
        for tab in [tab.label for tab in visit(slug, app, chat="own").tabs]:
            assert not any("went wrong" in text for text in alerts(visit(slug, app, chat="own", tab=tab))), (slug, tab)
    lesson = "".join(frames(visit("sliding-window", app, chat="own")))
    assert "&lt;i&gt;locker" in lesson
    assert "So Z-4417" not in lesson
    assert "Last words" not in lesson

    visit("your-chat", app, loaded="1", window="400", reply="30", call="3")
    lesson = visit("window", app, chat="own")
    assert (lesson.number_input("window.window").value, lesson.number_input("window.reply").value) == (400, 30)
    prompt = shown(visit("window", app, chat="own", tab="The exact prompt"))
    assert [message["content"] in prompt for message in LOCKER[:6]] == [True] * 5 + [False]


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-5"])
def test_a_scenario_with_nothing_to_trim_shows_no_call_whatever_its_models_input_limit(model):
    app = paste(Scenario(Conversation(LOCKER), model=model, window=8000, reply=100).to_json())
    assert "There is nothing to trim" in shown(app)
    assert not app.subheader


def test_tokens_counts_the_visitors_chat_item_by_item():
    app = visit("tokens", paste(LOCKER), tab="A whole request", own="1")
    assert (alerts(app), "My <i>locker</i> is Z-4417." in shown(app)) == (set(), True)


def test_cost_leaves_the_replay_of_a_visitors_chat_to_your_chat():
    app = visit("cost", paste(LOCKER), tab="Replay a chat", chat="own")
    assert "cannot have the value in this link" in app.toast[0].value
    assert "Your chat" not in app.selectbox("cost.chat").options
    assert (alerts(app), "open “Your chat”" in shown(app)) == (set(), True)


@pytest.mark.parametrize(
    ("slug", "settings"),
    [
        ("your-chat", {"loaded": "1", "window": "300"}),
        ("tokens", {"tab": "A whole request", "own": "1"}),
        ("window", {"chat": "own", "tab": "The exact prompt", "window": "32000"}),
        *[(slug, {"chat": "own"}) for slug in ("sliding-window", "policies")],
    ],
)
def test_a_chat_goes_with_its_connection_and_no_sample_takes_its_place(slug, settings):
    app = visit(slug, add_facts(paste(LOCKER, window="300"), "Z-4417"), **settings)
    assert "Z-4417" in "".join(frames(app))
    disconnect(app)
    for visitor in (app.run(), visit(slug, **settings)):
        assert "no longer here" in alerts(visitor).pop()
        assert len(frames(visitor)) == 1


def test_only_the_visitor_who_leaves_loses_their_chat():
    stays, leaves = paste(LOCKER, window="300"), paste(LOCKER, window="300")
    disconnect(leaves)
    assert ("Z-4417" in shown(stays.run()), "Z-4417" in shown(leaves.run())) == (True, False)


def test_a_large_upload_is_not_spooled_to_disk(monkeypatch):
    async def upload_route(request):
        async with request.form() as form:
            # A spooled file has a name only once it is on disk.
            return JSONResponse(form["file"].file.name)

    # The lifespan tunes the garbage collector for a server, which is not wanted in the tests' own process.
    monkeypatch.setattr(server, "gc", Mock())
    with TestClient(Starlette(routes=[Route("/", upload_route, methods=["POST"])], lifespan=server.lifespan)) as client:
        assert client.post("/", files={"file": b"x" * 3_000_000}).json() is None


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
    assert "no longer here" in alerts(visit("window", app, chat="own")).pop()


def test_a_bad_paste_names_its_cause_is_kept_and_shows_no_sample():
    app = paste('{"messages": [,]}')
    assert "line 1, column" in alerts(app).pop()
    assert len(frames(app)) == 1
    assert app.text_area(key="text-pasted").value == '{"messages": [,]}'


def test_the_visitor_says_who_is_who_and_the_command_knows_it_too(tmp_path):
    transcript = tmp_path / "chat.txt"
    transcript.write_text("Kim Ode: My locker is 4417.\nLee: Noted.\nKim Ode: Which was it?\nLee: It was 4417.")
    app = paste(transcript.read_text(), window="30", reply="0")
    assert "Say who is who" in alerts(app).pop()
    for menu, role in zip(app.selectbox, ["user", "assistant"], strict=True):
        menu.set_value(role)
    press(app.run(), "Read it that way")
    assert alerts(app) == set()
    assert "Call 2 follows message 3" in shown(app)
    _, *arguments = shlex.split(app.code[-1].value.replace("FILE", shlex.quote(str(transcript))))
    assert "Call 2 of 2" in ctxlab(*arguments).stdout


def test_facts_are_added_for_one_chat_alone():
    app = add_facts(paste(LOCKER, window="300"), "\n".join(f"Extra {number}!" for number in range(21)))
    assert "Extra 19!" in shown(app)
    assert "Not tracked: Extra 20!" in alerts(app).pop()
    paste(LOCKER[:-1], app, window="300")
    assert ("Extra" in shown(app), "Z-4417" in shown(app)) == (False, True)


def test_the_page_shows_a_message_only_redacted():
    app = paste([user("Please write to dana@example.com about my locker."), *LOCKER[1:]], window="300")
    assert "write to [EMAIL_1] about" in shown(app)
    assert "dana@" not in "".join(frames(app))


def test_a_chat_too_short_to_gain_gets_no_table():
    app = paste(LOCKER[:4])
    assert alerts(app) == set()
    assert "<table" not in "".join(frames(app))


def test_a_file_whose_worker_was_killed_can_be_tried_again(monkeypatch):
    app = visit("your-chat", window="300")
    with monkeypatch.context() as patch:
        patch.setattr(pool, "run", Mock(side_effect=pool.TryAgain("It was stopped.")))
        assert alerts(upload(app, "chat.json", json.dumps(LOCKER))) == {"It was stopped."}
    app.query_params.update(link(app))
    press(app, "Try again")
    assert (alerts(app), which_chat(app)) == (set(), "Loaded: chat.json")


def test_the_server_does_not_open_a_visitors_chat(monkeypatch):
    app = visit("your-chat", window="300")
    for name in ("read_scenarios", "happened", "what_if"):
        monkeypatch.setattr(jobs, name, None)
    upload(app, "chat.json", json.dumps(LOCKER))
    assert (alerts(app), "Z-4417" in shown(app)) == (set(), True)


@pytest.fixture
def shared_arguments(monkeypatch):
    """Every argument of the work that goes through the shared memo."""
    seen = []
    call = Memo.__call__

    def spy(memo, work, *arguments, **options):
        if memo in (SHARED, SHARED_FRAMES):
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
