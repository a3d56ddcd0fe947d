"""A room counts each learner once, shows nothing early, and obeys only its presenter."""

import csv
from collections import Counter

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from ctxlab import CtxlabError
from ctxlab.course.lessons import quiz
from ctxlab.course.room import rooms, tally
from ctxlab.course.room.rooms import NoSuchRoom, Rooms
from ctxlab.ui.routes import ROUTES
from tests.pages import text_of

client = TestClient(Starlette(routes=ROUTES))
KEY = "K" * 20
QUESTION = "start/sliding"
RIGHT, WRONG = 2, 0


def ask(action, **request):
    return client.post(f"/learn/_ctxlab/room/ROOM42/{action}", json=request)


def answer(learner, option, question=QUESTION):
    return ask("attend", ticket=f"{learner:020}", answers={question: option})


@pytest.fixture
def room():
    assert "<svg" in ask("open", key=KEY, link="http://127.0.0.1/?join=ROOM42").json()["qr"]
    yield
    ask("close", key=KEY)


def test_first_answers_are_counted_once_and_hidden_until_revealed(room):
    for learner, option in [(1, WRONG), (1, RIGHT), (2, RIGHT), (3, WRONG)]:
        assert answer(learner, option).json() == {"place": None, "refusals": {}}
    answer(1, RIGHT, "start/7")
    assert ask("watch", key=KEY, question=QUESTION, slug="start", step="sliding").json() == {
        "learners": 3,
        "answers": 3,
    }
    assert "1 of 3 got it right" in text_of(ask("reveal", key=KEY, question=QUESTION).json()["html"])
    assert answer(4, RIGHT).json()["place"] == {"slug": "start", "query": {"step": "sliding"}}
    assert "2 of 4 got it right" in text_of(ask("reveal", key=KEY, question=QUESTION).json()["html"])


def test_the_results_put_the_missed_concept_first_and_download_as_counts(room):
    assert "Nobody" in ask("results", key=KEY).json()["html"]
    question = quiz()[0]
    answer(1, RIGHT)
    for learner in range(4):
        answer(learner, learner, f"{question.lesson}/quiz/{question.id}")
    results = ask("results", key=KEY).json()
    assert text_of(results["html"]).index(question.concept) < text_of(results["html"]).index("1 of 1 (100%)")
    rows = list(csv.DictReader(results["csv"].splitlines()))
    assert [int(row["learners"]) for row in rows] == [0, 0, 1, 0, 1, 1, 1, 1]


def test_a_prediction_with_no_right_answer_is_not_a_missed_concept(monkeypatch):
    polls = {
        "start/ours": tally.Poll("start/ours", "A removed scene", "How many?", ["1", "2"], answer=None),
        QUESTION: tally.poll_named(QUESTION),
    }
    monkeypatch.setattr(tally, "poll_named", polls.get)
    tallies = {"start/ours": Counter([0, 1]), QUESTION: Counter([RIGHT])}
    concepts = text_of(tally.concepts_picture(tallies))
    assert "1 of 1 (100%)" in concepts
    assert "A removed scene" not in concepts
    assert "A removed scene" in tally.counts_csv(tallies)


@pytest.mark.parametrize("action", ["watch", "reveal", "results", "close", "open"])
def test_only_the_presenter(room, action):
    assert ask(action, key="X" * 20, question=QUESTION, link="http://127.0.0.1/").status_code == 403
    assert answer(1, RIGHT).status_code == 200


@pytest.mark.parametrize(("question", "option"), [("start/1", 0), ("nothing", 0), (QUESTION, 4), (QUESTION, "0")])
def test_only_the_courses_own_questions_and_options_are_counted(room, question, option):
    assert list(answer(1, option, question).json()["refusals"]) == [question]
    assert "Nobody" in ask("results", key=KEY).json()["html"]


@pytest.mark.parametrize(("slug", "step", "key"), [("lab", "steer", "mission"), ("review", "3", "question")])
def test_learners_can_follow_to_the_lab_and_the_quiz_but_not_off_the_course(room, slug, step, key):
    ask("watch", key=KEY, slug=slug, step=step)
    ask("watch", key=KEY, slug="//example.org", step=step)
    assert answer(1, RIGHT).json()["place"] == {"slug": slug, "query": {key: step}}


def test_a_room_knows_the_presenters_step_as_soon_as_it_is_open(room):
    ask("open", key=KEY, link="http://127.0.0.1/", slug="cost", step="timestamp")
    assert answer(1, RIGHT).json()["place"] == {"slug": "cost", "query": {"step": "timestamp"}}


def test_a_closed_room_says_so():
    assert (answer(1, RIGHT).status_code, "not open" in answer(1, RIGHT).text) == (404, True)


def test_caps_and_expiry(monkeypatch):
    monkeypatch.setattr(rooms, "MOST_ROOMS", 1)
    monkeypatch.setattr(rooms, "MOST_LEARNERS", 1)
    now = [0]
    monkeypatch.setattr(rooms, "monotonic", lambda: now[0])
    server = Rooms()
    room = server.open("AAAAAA", key=KEY)
    room.attend("A" * 20, {})
    room.attend("A" * 20, {})
    with pytest.raises(CtxlabError, match="full"):
        room.attend("B" * 20, {})
    with pytest.raises(CtxlabError, match="already has 1"):
        server.open("BBBBBB", key=KEY)
    now[0] = rooms.IDLE_SECONDS + 1
    with pytest.raises(NoSuchRoom):
        server.find("AAAAAA")
    server.open("BBBBBB", key=KEY)


def test_abandoned_rooms_give_way_and_one_with_learners_does_not():
    server = Rooms()
    server.open("CLASS1", key=KEY)
    for number in range(3 * rooms.MOST_ROOMS):
        server.find("CLASS1").attend("A" * 20, {QUESTION: RIGHT})
        server.open(f"{number:06}", key=KEY)
    assert server.find("CLASS1").tallies() == {QUESTION: {RIGHT: 1}}
    with pytest.raises(NoSuchRoom):
        server.find("000000")


def test_a_learner_who_leaves_or_falls_silent_counts_only_where_they_answered(monkeypatch):
    now = [0]
    monkeypatch.setattr(rooms, "monotonic", lambda: now[0])
    room = Rooms().open("AAAAAA", key=KEY)
    room.attend("A" * 20, {QUESTION: RIGHT})
    room.attend("B" * 20, {})
    room.leave("A" * 20)
    assert (room.learners(), room.learners(QUESTION)) == (1, 2)
    now[0] = rooms.ABSENT_SECONDS + 1
    assert (room.learners(), room.learners(QUESTION)) == (0, 1)
