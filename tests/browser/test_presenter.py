"""On a projector of 1280 × 720, nothing scrolls, and the type is large enough for the back of a room."""

import pytest
from playwright.sync_api import expect

from ctxlab.course.lab.missions import MISSIONS
from ctxlab.course.lessons import START, lessons, quiz
from tests.browser.actions import path_of
from tests.browser.test_lab_missions import press, say, settled

PROJECTOR = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
#: In pixels. The words are a step's text, a question and its options. Small print is a picture's labels and sources.
LEAST_SIZES = {"words": 21, "smallPrint": 14}
#: A mission's words share their column with its form.
LEAST_SIZES_IN_THE_LAB = {"words": 18, "smallPrint": 14}
FAULTS = """({ words, smallPrint }) => {
  const faults = [];
  for (const node of document.querySelectorAll("[data-testid=stMain], main, main *")) {
    const style = getComputedStyle(node);
    const spills = node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1;
    if (spills && /auto|scroll/.test(style.overflow)) faults.push(`${node.localName}.${node.className} scrolls`);
    const hasText = [...node.childNodes].some((child) => child.data?.trim()) && node.checkVisibility();
    const isWords = node.matches(":is(.story, .quiz) > :is(h1, div, ol, table) :not(code, th[scope=col])");
    if (hasText && parseFloat(style.fontSize) < (isWords ? words : smallPrint)) {
      faults.push(`${node.textContent} is ${style.fontSize}`);
    }
  }
  return faults;
}"""


def check(page):
    assert page.evaluate(FAULTS, LEAST_SIZES) == [], page.locator("h1").inner_text()


@pytest.fixture
def room(revisit):
    """Opens a room in the presenter's browser, and gives its link."""
    page = revisit("", **PROJECTOR)
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Open a room").click()
    return page.locator(".room-link").inner_text()


def check_step(page, step):
    if step.prediction:
        expect(page.locator(".room-count")).to_be_attached()
        check(page)
        page.keyboard.press("PageDown")
        expect(page.locator(".tally")).to_be_visible()
        check(page)
        page.keyboard.press("PageDown")
    check(page)
    if step.solution:
        page.get_by_role("button", name="Show a solution").click()
        expect(page.locator(".status.done")).to_be_visible()
        check(page)


def test_every_step_prediction_tally_solution_and_recap(revisit, room):
    for slug, lesson in lessons().items():
        page = revisit(f"{path_of(slug)}?present=1", **PROJECTOR)
        expect(page.locator(".picture")).to_be_visible()
        for step in lesson.steps:
            check_step(page, step)
            page.keyboard.press("PageDown")
        expect(page.locator(".recap")).to_have_count(int(slug != START))
        check(page)


@pytest.mark.usefixtures("lab_model")
@pytest.mark.parametrize("mission", MISSIONS)
def test_a_mission_with_its_form_and_its_verdict(revisit, mission):
    page = revisit(f"lab?mission={mission}&present=1", **PROJECTOR)
    expect(page.locator("main.lab[data-live] .line").first).to_be_visible()
    settled(page)
    assert page.evaluate(FAULTS, LEAST_SIZES_IN_THE_LAB) == []
    if mission == "forget":
        say(page, "My dog is called Biscuit.")
        say(page, "What is my dog called?")
    else:
        press(page, page.locator(".buttons > .primary").inner_text())
    expect(page.locator(".verdict")).to_be_visible()
    # A long reply may make the picture scroll, and the model's replies differ a little between processors.
    assert [fault for fault in page.evaluate(FAULTS, LEAST_SIZES_IN_THE_LAB) if "stage" not in fault] == []


def check_questions(page, answers):
    for _ in quiz():
        expect(page.locator(".options button").first).to_be_visible()
        check(page)
        page.keyboard.press("PageDown")
        expect(page.locator(f"{answers} > .right")).to_be_visible()
        check(page)
        page.keyboard.press("PageDown")


def test_the_quiz_with_no_room_ends_on_its_concepts(revisit):
    page = revisit("review?present=1", **PROJECTOR)
    check_questions(page, ".options")
    expect(page.locator("h1")).to_have_text("What the quiz covered")
    check(page)


def test_the_quiz_in_a_room_ends_on_the_rooms_results(revisit, visit, app, room):
    one_of_each_concept = {question.concept: question for question in quiz()}.values()
    learner = visit(room)
    expect(learner.get_by_role("button", name="Room")).to_be_visible()
    learner.goto(f"{app}/review?question=1")
    expect(learner.locator(".quiz")).to_be_visible()
    for question in quiz():
        if question in one_of_each_concept:
            learner.locator(".options button").nth(question.answer).click()
            expect(learner.locator(".receipt")).to_contain_text("Counted in room")
        learner.keyboard.press("PageDown")

    page = revisit("review?present=1", **PROJECTOR)
    check_questions(page, ".tally")
    expect(page.locator("h1")).to_have_text("What the room missed")
    for question in one_of_each_concept:
        expect(page.get_by_role("row", name=question.concept)).to_contain_text("1 of 1")
    check(page)
