"""In Chromium: input to paint, and the first picture on a slow line, beside the plain baseline."""

import json
import shutil
import time
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks import apps, inputs
from tests.browser.actions import settled, upload

SLIDERS = ("window", "sliding-window", "policies", "kv-cache", "cost", "position", "your-chat", "")
#: A page, and controls to click in turn.
CONTROLS = (
    ("tokens", ["Code", "JSON", "Prose"]),
    ("sliding-window", ["Add structured state"]),
    ("policies", ["gpt-4o", "words × 1.3"]),
    ("cost", ["Exactly", "By the formula"]),
    ("cost?tab=Caching", ["First", "Last", "None"]),
    ("window", ["A chosen budget", "As it opens"]),
    ("kv-cache", ["fp8", "fp16"]),
    ("position", ["250", "500"]),
    ("risks", ["Leak", "Injection"]),
)
#: From the input event to the end of the first frame drawn after the watched text has changed.
WATCH = """(selector) => {
  const shadows = () => [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")];
  const read = () => [document, ...shadows().map((host) => host.shadowRoot)]
    .flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])].map((found) => found.textContent)).join();
  const before = read();
  let started;
  for (const kind of ["keydown", "pointerup"]) {
    addEventListener(kind, (event) => (started ??= event.timeStamp), { capture: true, once: true });
  }
  window.painted = new Promise((done) => {
    const finish = () => done(performance.now() - started);
    const check = () => (read() === before ? requestAnimationFrame(check) : setTimeout(finish));
    check();
  });
}"""


def to_paint(page, selector, actions):
    times = []
    for act in actions:
        settled(page)
        page.wait_for_timeout(250)
        page.evaluate(WATCH, selector)
        act()
        times.append(page.evaluate("window.painted"))
    return median(times)


def opened(browser, url, picture):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    page.wait_for_selector(picture)
    page.wait_for_timeout(4000)
    return page


def slider(browser, url, picture):
    page = opened(browser, url, picture)
    page.get_by_role("slider").first.focus()
    keys = ["ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight"] * 3
    took = to_paint(page, picture, [lambda key=key: page.keyboard.press(key) for key in keys])
    page.close()
    return took


def first_picture(browser, url, picture):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    line = {"offline": False, "latency": 20, "downloadThroughput": 10e6 / 8, "uploadThroughput": 10e6 / 8}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", line)
    started = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.wait_for_selector(picture, timeout=60_000)
    took = time.perf_counter() - started
    page.close()
    return took


def own_input(browser, url):
    for messages in (100, 1000):
        page = opened(browser, f"{url}/your-chat", ".caption")
        chat = inputs.chat(messages, seed=1)
        started = time.perf_counter()
        upload(page, json.dumps(chat))
        page.get_by_role("group", name="Each fact's fate").get_by_text("ref-").first.wait_for()
        shown = time.perf_counter() - started
        page.locator("[data-test-script-state=notRunning]").wait_for()
        print(
            f"your-chat, {messages:,} messages: {shown:.1f} s; "
            f"{time.perf_counter() - started:.1f} s with smallest windows"
        )
        page.close()
    for tokens in (10_000, 100_000):
        page = opened(browser, f"{url}/tokens", ".caption")
        page.locator("textarea").fill(" ".join(inputs.WORDS * (tokens // len(inputs.WORDS))))
        print(
            f"tokens, about {tokens:,}: "
            f"{to_paint(page, '.caption', [lambda p=page: p.keyboard.press('Control+Enter')]):.0f} ms"
        )
        page.close()


def main():
    with sync_playwright() as playwright, apps.baseline() as plain, apps.ours() as app:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        base = slider(browser, plain.url, ".gtitle")
        print(f"baseline, input to paint: {base:.0f} ms")
        for path in SLIDERS:
            took = slider(browser, f"{app.url}/{path}", ".caption")
            print(f"slider   /{path:18}{took:5.0f} ms{base / took:6.1f}x", flush=True)
        for path, names in CONTROLS:
            page = opened(browser, f"{app.url}/{path}", ".caption")
            clicks = [page.get_by_text(name, exact=True).first.click for name in (names * 8)[:8]]
            took = to_paint(page, ".caption", clicks)
            print(f"control  /{path:18}{took:5.0f} ms{base / took:6.1f}x", flush=True)
            page.close()
        base = first_picture(browser, plain.url, ".gtitle")
        print(f"baseline, first picture at 10 Mbit/s: {base:.1f} s")
        for path in (*SLIDERS, "tokens", "risks"):
            took = first_picture(browser, f"{app.url}/{path}", ".caption")
            print(f"first    /{path:18}{took:5.1f} s {base / took:6.1f}x", flush=True)
        own_input(browser, app.url)
