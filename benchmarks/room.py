"""A room of learners, each a WebSocket that sends what a browser would. They share the server's cores."""

import asyncio
import json
import random
import re
import time
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks import apps, inputs
from ctxlab.course.lessons import lessons


class Learner:
    def __init__(self, socket, page, rng):
        self.socket, self.page, self.rng = socket, page, rng
        self.script = ""
        self.query, self.widgets, self.cached, self.errors = "", {}, set(), 0

    async def send(self, change=None):
        """One rerun, to its end."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.page_script_hash = self.script
        state.cached_message_hashes.extend(self.cached)
        if change:
            change(state)
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 300))
            kind = reply.WhichOneof("type")
            if reply.metadata.cacheable:
                self.cached.add(reply.hash)
            if kind == "script_finished" and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return
            if kind == "page_info_changed":
                self.query = reply.page_info_changed.query_string
            elif kind == "navigation":
                self.script = reply.navigation.page_script_hash
            elif kind == "delta":
                self.notice(reply.delta)

    def notice(self, delta):
        element = delta.new_element
        kind = element.WhichOneof("type")
        self.errors += kind == "exception" or b"went wrong" in element.bidi_component.bytes
        if kind == "slider":
            self.widgets["plain"] = element.slider.id
        elif kind == "button" and element.button.id.endswith("-next"):
            self.widgets["next"] = element.button.id
        elif kind == "button_group":
            self.widgets.setdefault(
                "choice", (element.button_group.id, [o.content for o in element.button_group.options])
            )
        elif kind == "bidi_component" and element.bidi_component.component_name == "after_paint":
            self.widgets["painted"] = element.bidi_component.id, delta.fragment_id
        elif kind == "bidi_component" and tuple(delta_sliders := self.sliders(element.bidi_component.bytes)):
            self.widgets.setdefault("slider", (element.bidi_component.id, delta_sliders, delta.fragment_id))

    @staticmethod
    def sliders(data):
        return json.loads(data.partition(b"\n")[0] or b"{}").get("sliders", [])

    def act(self, state):
        """Mostly a slider's release; sometimes the next guided step, or another control."""
        widget, luck = state.widget_states.widgets.add(), self.rng.random()
        if "plain" in self.widgets:
            widget.id = self.widgets["plain"]
            widget.double_array_value.data.append(self.rng.randint(1, 40))
        elif luck < 0.7 and "slider" in self.widgets:
            widget.id, sliders, state.fragment_id = self.widgets["slider"]
            moved = self.rng.choice(sliders)
            values = {moved["key"]: self.rng.choice(moved["stops"])}
            widget.json_value = json.dumps({"moved": {"when": time.time(), "values": values}})
        elif luck < 0.85 and "choice" in self.widgets:
            widget.id, options = self.widgets["choice"]
            widget.string_array_value.data.append(self.rng.choice(options))
        else:
            widget.id, widget.trigger_value = self.widgets["next"], True
            self.widgets.pop("slider", None)

    def painted(self, state):
        widget = state.widget_states.widgets.add()
        widget.id, state.fragment_id = self.widgets.pop("painted")
        widget.json_value = json.dumps({"painted": time.time()})

    async def fetch_chart(self):
        if "painted" in self.widgets:
            await self.send(self.painted)


async def attend(url, number, every, until, acting, times, errors):
    rng = random.Random(number)
    await asyncio.sleep(rng.random() * 10)
    while time.monotonic() < until:
        async with connect(
            f"{url.replace('http', 'ws')}/_stcore/stream",
            max_size=None,
            compression=None,
            open_timeout=120,
            ping_interval=None,
        ) as socket:
            learner = Learner(socket, rng.choice(list(lessons())), rng)
            await learner.send()
            await learner.fetch_chart()
            # People come and go.
            leaves, due = min(time.monotonic() + rng.uniform(60, 180), until), time.monotonic()
            while (due := max(due + every * rng.uniform(0.5, 1.5), time.monotonic())) < leaves:
                await asyncio.sleep(due - time.monotonic())
                started = time.monotonic()
                await learner.send(learner.act if acting else None)
                times.append((started, time.monotonic() - started))
                await learner.fetch_chart()
            errors.append(learner.errors)
            await asyncio.sleep(max(leaves - time.monotonic(), 0))


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 // 10**6


def lecture(app, what, learners, every, *, acting=True, seconds=50, beside=None):
    """The first 15 seconds, in which people arrive, are not timed."""
    times, errors, begun = [], [], time.monotonic()

    async def everyone():
        people = (attend(app.url, n, every, begun + seconds, acting, times, errors) for n in range(learners))
        await asyncio.gather(*people, *([asyncio.to_thread(beside)] if beside else []))

    asyncio.run(everyone())
    waits = sorted(wait for started, wait in times if started > begun + 15) or sorted(wait for _, wait in times)
    median, p95 = (waits[len(waits) * share // 100] * 1000 for share in (50, 95))
    print(
        f"{what}: median {median:.0f} ms, p95 {p95:.0f} ms, {len(waits)} actions, "
        f"{sum(errors)} errors, {megabytes(app)} MB",
        flush=True,
    )


def largest_upload(app):
    """A 49 MB export whose first chat is nearly as large as the page takes."""
    import shutil

    from playwright.sync_api import sync_playwright

    from tests.browser.actions import upload

    chats = [{"messages": inputs.chat(19_000)}] + [{"messages": inputs.chat(1000, 1)}] * 300
    text = json.dumps(chats)
    while len(text) > 49 * 10**6:
        text = json.dumps(chats := chats[:-10])

    def visit():
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{app.url}/your-chat")
            page.wait_for_selector(".caption")
            upload(page, text)
            page.get_by_role("group", name="Each fact's fate").get_by_text("ref-").first.wait_for(timeout=600_000)

    return visit


def main():
    with apps.ours() as app:
        for learners in (100, 150, 200):
            lecture(app, f"{learners} learners acting every 2 s", learners, 2)
        lecture(app, "100 learners rerunning a page every 4 s", 100, 4, acting=False)
        lecture(app, "30 learners beside the largest upload", 30, 2, seconds=70, beside=largest_upload(app))
    with apps.baseline() as plain:
        lecture(plain, "baseline, 100 learners acting every 2 s", 100, 2, seconds=150)


def soak():
    with apps.ours() as app:

        def watch():
            for minute in range(1, 11):
                time.sleep(60)
                print(f"minute {minute}: {megabytes(app)} MB", flush=True)

        lecture(app, "100 learners coming and going for 10 minutes", 100, 2, seconds=600, beside=watch)
