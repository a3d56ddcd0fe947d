"""Every step and every other view: axe-core finds nothing serious, and nothing spills off the screen."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ctxlab.course.lessons import START, lessons
from ctxlab.ui.shell import script_of
from tests.browser.actions import explore, settled

AXE = Path(sys.prefix) / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async (part) => (await axe.run({ include: [part] }, { resultTypes: ["violations"] })).violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .map((found) => [found.id, found.nodes[0].html, found.nodes[0].failureSummary])"""
#: On a laptop a step must not scroll at all. On a phone nothing may scroll sideways.
SPILLS = """() => [...document.querySelectorAll("[data-testid=stMain], .story, .stage")]
    .filter((node) => node.scrollWidth > node.clientWidth + 1
        || (innerWidth > 900 && document.querySelector(".step") && node.scrollHeight > node.clientHeight + 1))
    .map((node) => node.className)"""
HEIGHTS = {1366: 768, 390: 844}
SCREENS = pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])


@pytest.fixture
def audited(revisit, need, scheme, width):
    """Opens a path with axe-core loaded."""
    need(AXE.exists(), f"axe-core is not installed: npm install --prefix {sys.prefix} axe-core")

    def open_page(path):
        page = revisit(
            path, color_scheme=scheme, viewport={"width": width, "height": HEIGHTS[width]}, reduced_motion="reduce"
        )
        # Streamlit may draw a page's title before the player has loaded.
        expect(page.locator(".picture, .quiz, .prose, .teach").first).to_be_visible()
        page.evaluate(AXE.read_text())
        return page

    return open_page


def check(page, part=".ctx"):
    assert (page.evaluate(SERIOUS, part), page.evaluate(SPILLS)) == ([], []), page.url


def each_screen_of(lesson, page):
    """Goes through a lesson by keyboard. A step with a prediction has two screens."""
    for step in lesson.steps:
        for _ in range(2 if step.prediction else 1):
            yield step
            page.keyboard.press("ArrowRight")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", HEIGHTS)
def test_the_story_needs_no_scrolling_even_on_a_phone(audited):
    page = audited("")
    for step in each_screen_of(lessons()[START], page):
        check(page)
        assert page.locator("[data-testid=stMain]").evaluate("node => node.scrollHeight <= innerHeight + 1"), step.name


@SCREENS
@pytest.mark.parametrize("slug", [slug for slug in lessons() if slug != START])
def test_a_lesson(audited, slug):
    page = audited(slug)
    for _ in each_screen_of(lessons()[slug], page):
        check(page)
    expect(page.locator(".recap")).to_be_visible()
    check(page)
    page.get_by_role("link", name="Read", exact=True).click()
    check(page)
    if script_of(slug).exists():
        explore(page, slug)
        expect(page.locator(".instrument").first).to_be_visible()
        check_tabs(page)


def check_tabs(page):
    settled(page)
    check(page)
    for tab in page.get_by_role("tab").all()[1:]:
        tab.click()
        settled(page)
        check(page)


@SCREENS
@pytest.mark.parametrize("path", ["review", "review?question=999", "review?view=read", "your-chat", "lab", "teach"])
def test_another_page(audited, path):
    page = audited(path)
    check_tabs(page)
    for menu in ("Lessons", "Explore"):
        page.get_by_role("button", name=menu, exact=True).click()
        expect(page.locator(".top .panel:popover-open")).to_be_visible()
        # axe-core does not know that a popover lies on top, and would take it for the background of the text it hides.
        check(page, part=".ctx .top")
