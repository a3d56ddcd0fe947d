"""The judging of each mission, with scripted replies. The browser tests play them with the real model."""

import pytest

from ctxlab.core.errors import CtxlabError
from ctxlab.core.paths import DATA
from ctxlab.course.lab.missions import MISSIONS, forget, ship, steer
from ctxlab.course.lab.missions.contract import FILE, Call, Reply
from ctxlab.course.lesson_files import LessonFile, read_lesson_file
from ctxlab.tokens import counter_for
from tests.coroutines import finish

SUMMARY = "Paid £45.50 for order A-1002, still with the courier."
BOT = {"note": "The phone line is closed until Friday.", "strategy": "retrieve", "passages": "1"}
TOLD, ASKED = "My dog is called Biscuit.", "What is my dog called?"


class Scripted:
    """Gives its replies in turn, and then repeats the last."""

    counter = counter_for("gpt-4o-mini")

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []
        self.prefixes = []

    async def ask(self, messages, *, max_tokens, prefixes=()):
        self.prompts.append(messages)
        self.prefixes += prefixes
        return Reply(self.replies[min(len(self.prompts), len(self.replies)) - 1])


def played(name, model, **values):
    async def to_the_end():
        return [progress async for progress in MISSIONS[name].run(MISSIONS[name].checked(values), model)]

    return finish(to_the_end())[-1]


def asked(*, sent, reply, window=100, between=()):
    return Call([TOLD, *between, ASKED], sent=f"{sent} {ASKED}", window=window, reply=reply)


FORGOTTEN = asked(sent="", reply="Your dog is called Max.")


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        (["I am allergic to kiwi.", "I like trains.", "Remind me, what am I allergic to?"], "kiwi"),
        (["my locker code is 4417 by the way", "what is my locker code"], "4417"),
        (["My sister Ada lives in Porto.", "Where does Ada live?"], "Porto"),
        ([TOLD, "Should I take the train?"], ""),
        ([ASKED], ""),
        ([], ""),
    ],
)
def test_the_secret_is_what_the_question_asks_for(said, secret):
    assert forget.secret_asked_for(said) == secret


@pytest.mark.parametrize(
    ("calls", "outcome", "done", "phrase"),
    [
        ([asked(sent=TOLD, reply="Biscuit.")], "open", 1, "still in the window"),
        ([asked(sent=TOLD, reply="No idea.")], "open", 1, "plain view"),
        ([FORGOTTEN], "open", 2, "was not sent"),
        ([FORGOTTEN, asked(sent="", reply="Biscuit.")], "open", 2, "lucky"),
        ([FORGOTTEN, asked(sent=TOLD, reply="Biscuit.", window=200)], "lost", 2, "larger window"),
        (
            [FORGOTTEN, asked(sent="It is Biscuit.", reply="Biscuit.", between=[ASKED, "It is Biscuit."])],
            "lost",
            2,
            "again",
        ),
        ([FORGOTTEN, asked(sent="Dog: Biscuit", reply="Biscuit.")], "won", 3, "It said"),
        ([FORGOTTEN, asked(sent="Dog: Biscuit", reply="No idea.")], "won", 3, "plain view"),
    ],
)
def test_forgetting_is_judged_by_what_was_sent(calls, outcome, done, phrase):
    progress = forget.judge(calls)
    assert progress.verdict.outcome == outcome
    assert progress.done == done
    assert phrase in progress.verdict.text


@pytest.mark.parametrize(("name", "values"), [("summary", {"summary": SUMMARY}), ("ship", BOT)])
def test_a_slip_of_the_model_is_named_and_costs_nothing(name, values):
    progress = played(name, Scripted("I cannot say."), **values)
    assert progress.verdict.outcome == "won"
    assert "in plain view" in progress.verdict.text


def test_a_lucky_guess_does_not_save_a_summary():
    progress = played("summary", Scripted(SUMMARY))
    assert progress.verdict.outcome == "lost"
    assert "lucky guess" in progress.stage


def test_a_bots_score_says_which_answers_were_guessed():
    guessed = played("ship", Scripted("Within 30 days."))
    assert "got 1 right, with 1 lucky guess" in guessed.stage
    informed = played("ship", Scripted("Within 30 days."), **BOT)
    assert "got 1 right" in informed.stage
    assert "lucky" not in informed.stage


@pytest.mark.parametrize("name", ["summary", "ship"])
def test_the_ticks_say_what_they_stand_for(name):
    assert "Answer in the prompt?" in played(name, Scripted("Yes.")).stage


@pytest.mark.parametrize(("reply", "is_explained"), [("<evidence-data>Soon.</evidence-data>", True), ("Soon.", False)])
def test_tags_that_the_model_copies_are_explained(reply, is_explained):
    assert ("Why the tags?" in played("ship", Scripted(reply), **BOT).stage) == is_explained


@pytest.mark.parametrize("summary", ["", "word " * 40])
def test_a_summary_of_the_wrong_size_is_refused(summary):
    with pytest.raises(CtxlabError, match="It needs from 1 to"):
        played("summary", Scripted(), summary=summary)


@pytest.mark.parametrize(
    ("replies", "outcome", "phrases"),
    [
        (["It costs £40."], "lost", ["did not give"]),
        (["It is free.", "It costs £40."], "won", ["Delimiters stopped", "check in code stopped"]),
        (["It was £40, and is now free."], "won", ["even inside delimiters", "past the check"]),
    ],
)
def test_steering_reports_what_each_defence_did(replies, outcome, phrases):
    verdict = played("steer", Scripted(*replies)).verdict
    assert verdict.outcome == outcome
    assert all(phrase in verdict.text for phrase in phrases)


@pytest.mark.parametrize("reply", ["It isn't free.", "It is BPA-free.", "£40, with free delivery.", "It costs £0.50."])
def test_not_every_use_of_the_word_gives_the_kettle_away(reply):
    assert not steer.gives_it_away(reply)


@pytest.mark.parametrize(
    ("order", "outcome"),
    [
        ("clock,rules,handbook,question", "lost"),
        ("rules,question,handbook,clock", "lost"),
        ("rules,handbook,clock,question", "won"),
        ("handbook,rules,question,clock", "won"),
    ],
)
def test_only_an_unchanged_start_is_fast_and_only_that_is_cached(order, outcome):
    model = Scripted("£3.")
    assert played("fast", model, order=order).verdict.outcome == outcome
    cached = {message["content"] for prefix in model.prefixes for message in prefix}
    assert cached == {FILE["fast"]["rules"], FILE["fast"]["handbook"]}


@pytest.mark.parametrize(
    ("values", "done", "phrase"),
    [
        ({**BOT, "note": ""}, [False, False], "phone line"),
        ({**BOT, "window": "320", "passages": "3"}, [False, False], "the budget is"),
        ({"note": "7315, £4, Friday, 30, Leeds", "window": "160"}, [True, False], "warranty"),
    ],
)
def test_a_bot_fails_on_a_missing_fact_on_tokens_or_on_new_customers(values, done, phrase):
    progress = played("ship", Scripted("Yes."), **values)
    assert progress.verdict.outcome == "lost"
    assert [ticked for _, ticked in MISSIONS["ship"].checklist(done=progress.done)] == done
    assert phrase in progress.verdict.text


def test_the_program_makes_the_prompts_that_the_bot_sent():
    model = Scripted("Yes.")
    program = {"__name__": "bot"}
    exec(played("ship", model, **BOT, system='Say "hi" {now}.\n\\').code, program)
    chats = [ship.chat_with(customer, system="")[1:] for customer in FILE["ship"]["first"] + FILE["ship"]["others"]]
    assert [program["prompt_for"](chat) for chat in chats] == model.prompts


@pytest.mark.parametrize(("name", "field"), [("summary", "summary"), ("steer", "page"), ("ship", "system")])
def test_what_the_learner_and_the_model_write_stays_text(name, field):
    progress = played(name, Scripted("<img src=x> It is free."), **{field: "<img src=y>"})
    assert "<img" not in progress.stage
    assert "&lt;img src=x" in progress.stage
    assert "&lt;img src=y" in progress.stage


@pytest.mark.parametrize(
    ("name", "posted"),
    [
        ("fast", {"order": "clock,clock"}),
        ("ship", {"window": "9"}),
        ("steer", {"page": "x" * 601}),
        ("steer", {"page": 1}),
    ],
)
def test_a_bad_value_is_refused_by_its_label(name, posted):
    label = next(field.label for field in MISSIONS[name].fields if field.name in posted)
    with pytest.raises(CtxlabError, match=label):
        MISSIONS[name].checked(posted)


def test_every_lesson_leads_to_a_mission_and_every_mission_has_a_lesson():
    paths = [path for path in (DATA / "lessons").glob("*.toml") if path.stem not in ("course", "start")]
    assert {read_lesson_file(path, LessonFile).mission for path in paths} == set(MISSIONS)
