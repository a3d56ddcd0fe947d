"""The window's edge is a slider, by mouse, touch and keyboard, and a change of distance is a zoom."""

import re

import pytest
from playwright.sync_api import expect

from ctxlab.course.export import lesson_html
from ctxlab.course.lessons import lessons


@pytest.fixture
def story(chromium, tmp_path):
    path = tmp_path / "story.html"
    path.write_text(lesson_html(lessons()["start"]), "utf-8")
    page = chromium.new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    page.goto(path.as_uri())
    yield page
    page.close()


def middle(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def by_mouse(page, start, end):
    page.mouse.move(**start)
    page.mouse.down()
    page.mouse.move(**end, steps=4)
    page.mouse.up()


def by_touch(page, start, end):
    session = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def by_keyboard(page, start, end):
    page.get_by_role("slider").press("ArrowUp")


@pytest.mark.parametrize("move", [by_mouse, by_touch, by_keyboard])
def test_one_move_of_the_edge_brings_the_fact_back(story, move):
    expect(story.locator(".answer")).to_contain_text("peanuts")
    move(story, middle(story.get_by_role("slider")), middle(story.locator('[data-key="m1"]')))
    expect(story.locator(".answer")).to_contain_text("kiwi")
    expect(story).to_have_url(re.compile("last=7"))


def test_from_afar_the_edge_follows_the_hand_and_the_zoom_leaves_one_picture(story):
    story.goto(f"{story.url.partition('?')[0]}?step=zoom-out")
    target = middle(story.locator(".columns-of-text"))
    by_mouse(story, middle(story.get_by_role("slider")), target)
    expect(story.get_by_role("slider")).not_to_contain_text("32,000")
    story.evaluate("() => Promise.all(document.getAnimations().map((animation) => animation.finished))")
    assert abs(middle(story.get_by_role("slider"))["x"] - target["x"]) < 40
    story.get_by_text("A million tokens", exact=True).click()
    expect(story.locator('.window[data-distance="million"]')).to_be_visible()
    expect(story.locator(".window")).to_have_count(1)


def test_on_a_phone_no_step_of_the_story_scrolls(story):
    for step in lessons()["start"].steps:
        story.goto(f"{story.url.partition('?')[0]}?step={step.name}")
        expect(story.locator("h1").first).to_be_in_viewport()
        expect(story.locator(".buttons")).to_be_in_viewport(ratio=1)
        assert story.locator(".picture").evaluate("(node) => node.scrollHeight - node.clientHeight") <= 2, step.name


def test_the_picture_stays_on_screen_when_the_screen_narrows_after_a_control_is_used(revisit):
    page = revisit("?step=5", reduced_motion="reduce")
    page.get_by_text("A million tokens", exact=True).click()
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.locator(".picture")).to_be_in_viewport(ratio=0.99)


def test_the_edge_reports_its_new_value_before_its_picture_has_come(visit):
    page = visit("sliding-window")
    # A request that is routed and never answered stays pending, as on a slow connection.
    page.route("**/frames/**", lambda route: None)
    page.reload()
    edge = page.get_by_role("slider")
    opening = edge.get_attribute("aria-valuetext")
    edge.press("End")
    assert edge.get_attribute("aria-valuenow") == edge.get_attribute("aria-valuemax")
    assert edge.get_attribute("aria-valuetext") != opening
