"""What holds for every lesson. Each lesson's own file in this folder tests what is particular to it."""

import pytest

from ctxlab.course.answers import recordings
from ctxlab.course.answers.make import prompts_shown
from ctxlab.course.lessons import START, lessons, quiz
from ctxlab.course.scene import Slider
from ctxlab.ui.shell import script_of
from tests.pages import alerts, text_of, visit

every_lesson = pytest.mark.parametrize("lesson", lessons().values(), ids=lessons())
MOST_WORDS = 70


@every_lesson
def test_its_claims_hold_and_its_challenges_can_be_won(lesson):
    lesson.check()
    assert any(step.prediction for step in lesson.steps)
    assert any(step.table.challenge for step in lesson.steps)
    assert lesson.steps[0].controls
    assert lesson.questions
    assert lesson.slug == START or 5 <= len(lesson.steps) <= 7


@every_lesson
def test_its_steps_are_short(lesson):
    for step in lesson.steps:
        assert len(text_of(step.text).split()) <= MOST_WORDS, step.number


@every_lesson
def test_every_position_of_every_control_draws(lesson):
    for step in lesson.steps:
        drawn = [step.frame(position).html for position in step.positions()]
        assert not [html for html in drawn if 'role="alert"' in html], step.number
        assert len(drawn) == 1 or len(set(drawn)) > 1, step.number


@every_lesson
def test_a_number_beyond_a_sliders_stops_gives_a_picture_or_a_message(lesson):
    for step in lesson.steps:
        for key, setting in step.scene.settings.items():
            if isinstance(setting, Slider):
                assert step.frame({key: 0}).html
                assert step.frame({key: 99}).html


@every_lesson
def test_a_prediction_hides_the_picture_that_answers_it(lesson):
    for step in lesson.steps:
        if step.prediction:
            assert step.prediction.html != step.opening.html
            assert step.prediction.heading != step.heading


@every_lesson
def test_its_file_has_exactly_the_answers_that_its_steps_show(lesson):
    stored = {recording.key for recording in recordings.read(recordings.ANSWERS / f"{lesson.slug}.jsonl")}
    assert stored == set(prompts_shown(lesson)), "run `make recordings`"


@every_lesson
def test_its_code_runs(lesson, capsys):
    exec(lesson.file.read.code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("slug", [slug for slug in lessons() if script_of(slug).exists()])
def test_every_tab_of_explore_draws(slug):
    app = visit(slug)
    assert (len(app.title), alerts(app)) == (1, set())
    labels = [tab.label for tab in app.tabs]
    assert len(labels) <= 3
    for label in labels:
        assert alerts(visit(slug, app, tab=label)) == set(), label
        assert app.session_state[f"{slug}.tab"] == label


def test_quiz_questions_have_ids_of_their_own():
    assert len({question.id for question in quiz()}) == len(quiz())
