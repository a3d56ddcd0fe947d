import json

from playwright.sync_api import expect

from tests.browser.actions import caption, press, upload
from tests.chats import assistant, small_talk, user

AWKWARD = (
    "🧑🏽‍🚀 鬱蒼とした森 <|endoftext|> <img src=//example.invalid/a> "
    "![x](//example.invalid/b) $42.10 and $42.10 :smile:"
)


def type_in(page, text):
    page.locator("textarea").first.fill(text)
    page.keyboard.press("Control+Enter")


def test_pasted_text_shows_exactly_as_typed(visit):
    page = visit("tokens")
    type_in(page, AWKWARD)
    expect(page.locator(".chips").first).to_have_text(AWKWARD)
    assert "?" not in page.url


def test_100_000_tokens_are_all_shown(visit):
    page = visit("tokens")
    type_in(page, " word" * 100_000)
    expect(caption(page)).to_contain_text("100,000 tokens")
    assert page.locator(".chips").first.evaluate("chips => chips.querySelectorAll('span').length") == 100_000


def test_an_upload_is_analysed_for_its_visitor_alone(visit, tmp_path):
    messages = [user(f"Locker 4417. {AWKWARD}"), *small_talk(40, assistant), assistant("So 4417?"), user("Yes.")]
    page = visit("your-chat")
    upload(page, json.dumps([{"title": AWKWARD, "messages": messages}] * 2), "chats.json")
    expect(page.get_by_role("group", name="Each fact's fate")).to_contain_text("4417")
    expect(page.get_by_role("group", name="The largest messages")).to_contain_text(AWKWARD)
    expect(page.get_by_text("Smallest window that keeps all")).to_be_visible()
    for label, start in {
        "The fitted prompt": "{",
        "The comparison as CSV": "policy,",
        "The scenario file": "{",
        "The same in Python": "import",
    }.items():
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        assert download.value.path().read_text("utf-8-sig").startswith(start)

    press(page, "Lessons")
    page.get_by_text("The sliding window").click()
    press(page, "Your chat", "radio")
    expect(page.get_by_text("Locker 4417").first).to_be_visible()
    stranger = visit(page.url)
    expect(stranger.get_by_text("The customer sees all 40 messages")).to_be_visible()
    expect(stranger.get_by_text("4417")).to_have_count(0)


def test_a_broken_file_and_a_broken_config_name_their_cause(visit):
    page = visit("your-chat")
    upload(page, '{"messages": [,]}')
    expect(page.locator(".alert")).to_contain_text("line 1, column 15")
    page = visit("kv-cache?tab=Real+models&model=own")
    type_in(page, json.dumps({"layer_types": [AWKWARD[-30:]]}))
    expect(page.locator(".alert")).to_contain_text(AWKWARD[-30:])
