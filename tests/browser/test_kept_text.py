"""A visitor's text survives a reload and a dropped session, or the page says that it has gone."""

import json
import re
from secrets import token_hex
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from ctxlab.core.paths import ROOT
from tests.browser.actions import caption, explore, picture, press, settled, upload
from tests.chats import assistant, small_talk, user

LOCKER = [user("Locker 4417."), *small_talk(10, assistant), assistant("So 4417?"), user("Yes.")]
RESULTS = next((ROOT / "data" / "recordings").glob("position-*.jsonl"))

# The page's WebSocket can be closed from a test. Its third protocol is the session that it asks to have back.
SOCKET_SPY = """
window.WebSocket = class extends WebSocket {
  constructor(url, protocols) {
    super(url, protocols.map((protocol, index) => (index === 2 && window.otherSession) || protocol));
    window.socket = this;
  }
};
"""


@pytest.fixture
def open_page(revisit):
    def opened(path):
        page = revisit(path, init_script=SOCKET_SPY)
        settled(page)
        return page

    return opened


def reload(page):
    page.reload()
    expect(page.locator("h1").first).to_be_visible()


def reconnect(page, session=None):
    """Close the connection, and wait until the page has been drawn again over a new one."""
    page.evaluate(
        "session => { window.otherSession = session; window.closed_socket = socket; socket.close() }", session
    )
    page.wait_for_function("socket !== closed_socket && socket.readyState === WebSocket.OPEN")
    settled(page)


def drop_the_session(page):
    """The server does not know the session that the browser asks for, as when that has expired."""
    reconnect(page, session=token_hex())


interruptions = pytest.mark.parametrize("interrupt", [reload, drop_the_session])


@interruptions
def test_typed_text_comes_back_with_its_own_count_until_it_is_restored(open_page, interrupt):
    page = open_page("tokens?view=explore")
    press(page, "Code", "radio")
    box = page.locator("textarea")
    sample = box.input_value()
    box.fill("Locker 4417")
    expect(caption(page)).to_contain_text("11 characters")
    interrupt(page)
    press(page, "Token ids", "radio")
    expect(box).to_have_value("Locker 4417")
    expect(caption(page)).to_contain_text("11 characters")
    expect(page).to_have_url(re.compile("show=ids"))
    assert dict(parse_qsl(urlsplit(page.url).query)) == {"view": "explore", "sample": "Code", "show": "ids"}

    page.get_by_role("button", name="Bring back the sample").click()
    expect(box).to_have_value(sample)
    settled(page)
    interrupt(page)
    expect(box).to_have_value(sample)
    assert "4417" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")


@interruptions
def test_edits_come_back_even_if_unfinished_or_out_of_view(open_page, interrupt):
    page = open_page("policies?view=explore")
    others = page.get_by_label("Other details to track")
    others.fill("green")
    interrupt(page)
    expect(others).to_have_value("green")
    expect(picture(page)).to_contain_text("never says: green")
    press(page, "All policies", "tab")
    interrupt(page)
    press(page, "Extractive", "radio")
    expect(picture(page)).to_contain_text("summarise, extractive")
    expect(picture(page)).to_contain_text("never says: green")


def test_another_tab_of_the_browser_does_not_get_the_text(open_page):
    page = open_page("tokens?view=explore")
    page.locator("textarea").fill("Locker 4417")
    expect(caption(page)).to_contain_text("11 characters")
    other = page.context.new_page()
    other.goto(page.url)
    expect(caption(other)).to_be_visible()
    settled(other)
    assert "4417" not in other.locator("textarea").input_value()
    other.close()


def test_a_text_that_the_tab_cannot_keep_is_said_to_have_gone(open_page):
    page = open_page("tokens?view=explore")
    page.evaluate("sessionStorage.setItem('filler', 'x'.repeat(5 * 2 ** 20 - 1000))")
    page.locator("textarea").fill("word " * 1000)
    expect(caption(page)).to_contain_text("5,000 characters")
    reload(page)
    expect(page.get_by_text("What you typed has gone")).to_be_visible()


@pytest.mark.parametrize("interrupt", [reload, reconnect, drop_the_session])
def test_an_upload_is_said_to_have_gone_and_no_sample_takes_its_place(open_page, interrupt):
    page = open_page("your-chat?window=400&reply=20")
    upload(page, json.dumps(LOCKER))
    expect(page.get_by_text("Loaded: chat.txt")).to_be_visible()
    expect(page).to_have_url(re.compile("loaded=1"))
    settled(page)
    interrupt(page)
    expect(page.locator(".alert")).to_contain_text("no longer here")
    expect(page.get_by_text(re.compile("Loaded:|This is a sample"))).to_have_count(0)
    expect(page.locator(".audit-bill")).to_have_count(0)


def test_a_lesson_says_that_the_chat_has_gone_and_the_paste_is_still_there(open_page):
    page = open_page("your-chat?source=paste")
    page.get_by_label("JSON, or lines").fill(json.dumps(LOCKER))
    press(page, "Analyse")
    expect(page.locator(".audit-bill")).to_be_visible()
    explore(page, "sliding-window")
    press(page, "Your chat", "radio")
    expect(picture(page)).to_contain_text("4417")
    drop_the_session(page)
    expect(page.locator(".alert")).to_contain_text("no longer here")
    expect(page.locator(".picture")).to_have_count(1)

    page.goto(page.url.partition("sliding-window")[0] + "your-chat")
    expect(page.locator(".alert")).to_contain_text("kept what you pasted")
    press(page, "Paste", "radio")
    press(page, "Analyse")
    expect(page.get_by_text("Loaded: Pasted text")).to_be_visible()


@interruptions
def test_a_position_run_is_said_to_have_gone(open_page, interrupt):
    page = open_page("position?tab=Run+your+own")
    upload(page, RESULTS.read_text())
    expect(page.get_by_text("Download your results to keep them")).to_be_visible()
    settled(page)
    interrupt(page)
    expect(page.locator(".alert")).to_contain_text("Your run is no longer here")


@pytest.mark.parametrize("slug", ["attention", "retrieval", "agents", "diagnose"])
def test_a_link_to_a_removed_explore_view_opens_its_lesson(revisit, slug):
    page = revisit(f"{slug}?view=explore&chat=own&tab=Replay")
    expect(page).to_have_url(re.compile(f"/{slug}\\?step="))
    expect(picture(page)).to_be_visible()


def test_an_uploaded_config_goes_into_its_box_and_so_survives_a_reload(open_page):
    config = json.dumps({"num_hidden_layers": 80, "num_attention_heads": 8, "head_dim": 128})
    page = open_page("kv-cache?tab=Real+models&model=own")
    upload(page, config)
    expect(page.locator("textarea")).to_have_value(config)
    settled(page)
    reload(page)
    expect(page.locator("textarea")).to_have_value(config)
    expect(picture(page)).to_contain_text("2.5 GiB")


def test_no_key_is_lost_by_typing_faster_than_the_page_draws(open_page):
    page = open_page("tokens?view=explore")
    page.locator("textarea").fill("")
    page.locator("textarea").press_sequentially("one two three four five six", delay=5)
    expect(caption(page)).to_contain_text("6 words, 27 characters")
    reload(page)
    expect(caption(page)).to_contain_text("6 words, 27 characters")


# Starts at the first moment that a box shows, and types on while the page hears what the tab kept.
EARLY_TYPIST = """
sessionStorage.setItem("ctxlab.text.pasted", '"User: Hello"');
const typist = new MutationObserver(async () => {
  const box = document.querySelector("textarea");
  if (!box) return;
  typist.disconnect();
  // Nobody can type into a box before it is painted.
  await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  box.focus();
  box.select();
  for (const key of "Locker 4417 ".repeat(5)) {
    document.execCommand("insertText", false, key);
    await new Promise((resume) => setTimeout(resume, 10));
  }
  window.hasTyped = true;
});
typist.observe(document, { childList: true, subtree: true });
"""


@pytest.mark.parametrize("path", ["tokens?view=explore", "kv-cache?tab=Real+models&model=own"])
def test_text_that_is_typed_while_the_page_loads_stays(revisit, path):
    page = revisit(path, init_script=EARLY_TYPIST)
    page.wait_for_function("window.hasTyped")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text(re.compile("60 characters|JSON is broken"))).to_be_visible()
    expect(page.locator("textarea")).to_have_value("Locker 4417 " * 5)


def test_a_new_session_never_runs_with_the_address_at_which_the_visitor_arrived(open_page):
    page = open_page("tokens?view=explore")
    press(page, "Code", "radio")
    # After a key, which reruns a fragment, Streamlit asks for a run of its own as soon as it has reconnected.
    page.locator("textarea").fill("Locker 4417")
    expect(caption(page)).to_contain_text("11 characters")
    settled(page)
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    drop_the_session(page)
    runs = [frame for frame in sent if b"view=explore" in frame]
    assert runs
    assert all(b"view=explore&sample=Code" in run for run in runs)
