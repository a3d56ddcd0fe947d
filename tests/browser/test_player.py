"""The player in the app: steps, controls, links, progress and the quiz."""

import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from ctxlab.core.paths import DATA
from ctxlab.course.lessons import START, course_file, lessons, quiz
from ctxlab.ui.shell import script_of
from tests.browser.actions import drag, explore, path_of, picture, press, settled, slide_to_an_end
from tests.pages import text_of
from tests.servers import serving

#: The key that moves the focus towards an element, or null if it is there.
KEY_TOWARDS = """(node) => {
  if (node === document.activeElement) return null;
  const isPast = node.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING;
  return isPast ? "Shift+Tab" : "Tab";
}"""
CONTROLS = ".control :is(input[type=range], input:checked, [role=switch], textarea), .edge[role=slider]:not(.leaving *)"


def tab_to(page, locator):
    """Reach an element with the Tab key alone."""
    # Asking a handle costs a fraction of what finding the element again does.
    node = locator.element_handle()
    for _ in range(150):
        key = node.evaluate(KEY_TOWARDS)
        if key is None:
            return
        page.keyboard.press(key)
    pytest.fail("the keyboard cannot reach it")


@pytest.mark.parametrize("lesson", lessons().values(), ids=lessons())
def test_a_lesson_can_be_taken_by_keyboard(revisit, lesson):
    page = revisit(path_of(lesson.slug))
    for step in lesson.steps:
        expect(page).to_have_url(re.compile(rf"step={step.table.id}$"))
        if step.prediction:
            expect(page.locator("h1")).to_have_text(text_of(step.prediction.heading))
            expect(page.locator(".control")).to_have_count(0)
            tab_to(page, page.locator(".options button").nth(step.prediction.answer))
            page.keyboard.press("Enter")
            expect(page.locator(".verdict")).to_contain_text("Right")
        expect(page.locator("h1")).to_have_text(text_of(step.frame({}).heading))
        for control in page.locator(CONTROLS).all():
            tab_to(page, control)
        if step.table.challenge:
            expect(page.locator(".status")).to_contain_text("Your move")
            tab_to(page, page.get_by_role("button", name="Show a solution"))
            page.keyboard.press("Enter")
            expect(page.locator(".status")).to_contain_text("Done")
        if step.number < len(lesson.steps):
            tab_to(page, page.locator(".buttons button.primary"))
            page.keyboard.press("ArrowRight")
    title = page.title()
    tab_to(page, page.locator(".buttons a.primary"))
    page.keyboard.press("Enter")
    if lesson.slug != START:
        expect(page.locator(".takeaways li")).to_have_text([text_of(point) for point in lesson.takeaways])
        expect(page.locator(".recap pre")).to_have_text(lesson.file.read.code)
        page.keyboard.press("Enter")
    expect(page).not_to_have_title(title)


def test_a_typed_solution_leaves_what_the_learner_typed_one_click_away(revisit):
    step = lessons()["tokens"].step("fewer-tokens")
    page = revisit(f"tokens?step={step.name}")
    expect(page.locator(".status")).not_to_contain_text("Not yet")
    expect(page.get_by_role("button", name="A solution", exact=True)).to_be_hidden()
    page.locator("textarea").fill("My attempt")
    expect(page.locator(".status")).to_contain_text("Not yet")
    page.get_by_role("button", name="Show a solution").click()
    expect(page.locator(".status")).to_contain_text("Done")
    page.get_by_role("button", name="Your text").click()
    expect(page.locator("textarea")).to_have_value("My attempt")


def test_the_story_ends_with_the_lessons_and_your_chat(revisit):
    page = revisit("?step=10")
    expect(page.locator(".buttons a")).to_have_text(["Lab", "Your chat", "The lessons →"])


def test_the_explore_menu_leads_to_every_explore_view(revisit):
    page = revisit("")
    page.get_by_role("button", name="Explore").click()
    expect(page.locator(".instruments a")).to_have_count(5)
    assert {view.lesson for view in course_file().explore} == {slug for slug in lessons() if script_of(slug).exists()}


def test_a_slider_follows_the_hand_with_no_round_trip_and_the_url_follows_it(visit):
    page = visit("kv-cache")
    settled(page)
    before = picture(page).inner_text()
    page.context.set_offline(True)
    drag(page, 0.03)
    expect(picture(page)).not_to_have_text(before)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"step=users-served&tokens=\d+"))
    expect(picture(visit(page.url))).to_have_text(picture(page).text_content())


def test_play_starts_from_the_first_stop_and_goes_on_after_a_pause(visit):
    page = visit("agents")
    slider = page.get_by_role("slider")
    page.clock.install()
    page.clock.pause_at(datetime.now() + timedelta(hours=1))
    assert slider.input_value() != "0"
    page.get_by_role("button", name="Play").click()
    assert slider.input_value() == "0"
    page.clock.run_for(2000)
    page.get_by_role("button", name="Pause").click()
    paused_at = slider.input_value()
    page.get_by_role("button", name="Play").click()
    assert slider.input_value() == paused_at != "0"


def test_the_first_lesson_opens_by_its_name_too(revisit):
    page = revisit("start?step=2")
    expect(page).to_have_url(re.compile(r"\d/\?step=two-requests"))
    expect(page.locator(".kicker")).to_contain_text("2 of 10")


def test_play_stops_when_the_step_changes(revisit):
    page = revisit("position")
    page.get_by_role("button", name="Play").click()
    page.keyboard.press("PageDown")
    before = page.get_by_role("slider").input_value()
    page.wait_for_timeout(1200)
    assert page.get_by_role("slider").input_value() == before


def test_steps_explore_and_read_are_linked_and_back_works(visit):
    page = visit("sliding-window?step=1")
    explore(page, "sliding-window")
    expect(page.locator(".instrument input[type=range]").first).to_be_visible()
    page.get_by_role("slider").first.press("ArrowLeft")
    expect(page).to_have_url(re.compile(r"view=explore&last=\d+"))
    page.get_by_role("link", name="Read").click()
    expect(page.locator("pre")).to_contain_text("import ctxlab")
    page.go_back()
    expect(page).to_have_url(re.compile(r"view=explore&last=\d+"))
    expect(page.locator(".instrument input[type=range]").first).to_be_visible()
    page.go_back()
    expect(page.locator(".story h1")).to_be_visible()


def test_each_change_in_explore_stays(visit):
    page = visit("kv-cache?view=explore")
    for name in ("Layers", "KV heads", "Layers", "KV heads"):
        before = page.url
        page.get_by_role("slider", name=name).press("ArrowRight")
        expect(page).not_to_have_url(before)
        settled(page)
    settings = page.url
    expect(picture(visit(settings))).to_have_text(picture(page).text_content())
    assert re.search(r"layers=\d+&heads=\d+", settings)


def test_a_link_with_settings_opens_explore_on_a_cold_server_with_the_class_chat(visit, installed):
    command, options = installed
    with serving(command, "--scenario", DATA / "scenarios" / "refund.json", **options) as cold:
        page = visit(f"{cold.url}/sliding-window?last=3")
        expect(page.get_by_text("3 of 9 messages").first).to_be_visible()
        page.get_by_role("link", name="Lesson: The sliding window").click()
        expect(page.locator(".stage").get_by_text("88213").first).to_be_visible()


def test_streamlits_own_frame_is_hidden(revisit):
    page = revisit("kv-cache?view=explore")
    expect(page.locator("[data-testid=stHeader]")).to_be_hidden()
    settled(page)
    assert page.locator(".top").bounding_box() == {"x": 0, "y": 0, "width": 1366, "height": 54}


def test_the_lessons_menu_shows_progress_and_where_to_continue(revisit, app):
    page = revisit("window?step=3")
    page.goto(app)
    page.get_by_role("button", name="Lessons").click()
    expect(page.locator(".panel .course-map h2")).to_have_count(3)
    expect(page.locator(".panel").get_by_role("link", name="The window").get_by_role("img")).to_have_accessible_name(
        f"1 of {len(lessons()['window'].steps)} steps seen"
    )
    page.locator(".panel").get_by_role("link", name="Continue: The window, step 3").click()
    expect(page).to_have_url(re.compile(rf"/window\?step={lessons()['window'].step(3).name}"))


def test_on_a_phone_the_menu_closes_after_a_choice(revisit):
    page = revisit("", viewport={"width": 390, "height": 844})
    page.locator(".opener.contents").click()
    page.locator(".panel").get_by_role("link", name="Tokens").click()
    expect(page).to_have_title("Tokens · ctxlab")
    expect(page.locator(".panel.contents")).to_be_hidden()


def test_the_quiz_keeps_answers_across_tabs_and_links_back(visit, app):
    first, second, *_ = quiz()
    page = visit("review")
    older = page.context.new_page()
    older.goto(f"{app}/review?question=2")
    expect(older.locator(".options button").first).to_be_visible()
    page.locator(".options button").nth(first.answer).click()
    older.locator(".options button").nth(second.answer - 1).click()
    page.goto(f"{app}/review")
    expect(page.get_by_text("Question 3 of")).to_be_visible()
    page.get_by_role("button", name="See your results").click()
    expect(page.locator("h1")).to_have_text(f"You have 1 of {len(quiz())} right.")
    page.get_by_role("row", name=second.concept).get_by_role("link").click()
    expect(page).to_have_url(re.compile(rf"/{second.lesson}\?step={second.step}$"))


def test_share_takes_the_focus_and_a_saved_step_works_offline(visit, tmp_path):
    page = visit("sliding-window")
    page.get_by_role("button", name="Share").press("Enter")
    expect(page.get_by_label("A link to this view")).to_be_focused()
    expect(page.get_by_label("A link to this view")).to_have_value(re.compile(r"sliding-window\?step=only-the-end$"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Save this step").click()
    download.value.save_as(tmp_path / "step.html")
    saved = visit((tmp_path / "step.html").as_uri(), offline=True)
    before = picture(page).text_content()
    expect(picture(saved)).to_have_text(before)
    slide_to_an_end(saved)
    expect(picture(saved)).not_to_have_text(before)


def test_a_link_and_a_saved_step_show_what_was_on_the_screen(revisit, tmp_path):
    page = revisit("?step=sliding")
    page.locator(".options button").first.click()
    expect(page).to_have_url(re.compile("revealed=1"))
    page.reload()
    expect(page.locator(".verdict")).to_contain_text("What happens to the bill? It rises by half.")
    before = picture(page).text_content()
    page.get_by_role("radio", name="Many at once").check()
    expect(picture(page)).not_to_have_text(before)
    seen = picture(page).text_content()
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Save this step").click()
    download.value.save_as(tmp_path / "step.html")
    page.goto((tmp_path / "step.html").as_uri())
    expect(page.get_by_role("radio", name="Many at once")).to_be_checked()
    expect(picture(page)).to_have_text(seen)


def test_presenter_mode_follows_to_other_pages_and_views(revisit):
    page = revisit("window?view=recap&present=1")
    page.get_by_role("link", name="Next: The sliding window").click()
    expect(page).to_have_url(re.compile(r"sliding-window\?step=only-the-end&present=1"))
    expect(page.locator(".presenting .story")).to_be_visible()
    explore(page, "sliding-window")
    expect(page).to_have_url(re.compile(r"view=explore&present=1"))
    press(page, "Share")
    page.get_by_role("switch", name="Presenter mode").click()
    expect(page).to_have_url(re.compile(r"view=explore$"))


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_messages_slide_unless_motion_is_reduced(visit, motion, moves):
    page = visit("", reduced_motion=motion)
    settled(page)
    # An animation may have ended by the time that the test asks, so each is counted as it starts.
    page.evaluate("""() => {
      const animate = Element.prototype.animate;
      window.animations = 0;
      Element.prototype.animate = function (...given) {
        window.animations += 1;
        return animate.apply(this, given);
      };
    }""")
    before = picture(page).text_content()
    slide_to_an_end(page)
    expect(picture(page)).not_to_have_text(before)
    assert bool(page.evaluate("animations")) == moves
