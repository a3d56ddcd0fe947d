"""The live view: Python draws every frame along each slider, and the browser shows the one under the hand."""

import gzip
import json
from base64 import b64encode
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary
from zlib import crc32

import streamlit as st
from markupsafe import escape
from streamlit.runtime import Runtime

from ctxlab.errors import CtxlabError
from ctxlab.ui import markup, settings
from ctxlab.ui.controls import Slider
from ctxlab.ui.memo import SHARED, Memo

_HERE = Path(__file__).parent
_JS = (_HERE / "live.js").read_text("utf-8")
_CSS = (_HERE / "live.css").read_text("utf-8") + markup.COLOUR_CLASSES
_COMPONENTS: WeakKeyDictionary[Runtime, dict[str, Any]] = WeakKeyDictionary()

Draw = Callable[..., str]


class View:
    """`draw(*held, *values)` gives the frame for one value of each slider."""

    def __init__(self, draw: Draw, held: Sequence[Hashable], sliders: Sequence[Slider], memo: Memo = SHARED) -> None:
        self.sliders = sliders
        self.name = draw.__name__
        values = tuple(slider.value for slider in sliders)
        self.heads: list[dict[str, Any]] = []
        self.frames: list[bytes] = []
        for at, slider in enumerate(sliders):
            stops = tuple(sorted({*slider.stops, slider.default, values[at]}))
            self.frames.append(memo(_frames, draw, (*held, *values[:at]), stops, values[at + 1 :]))
            about = {
                "key": slider.key,
                "label": slider.label,
                "plays": slider.plays,
                "at": stops.index(values[at]),
            }
            self.heads.append({**about, "stops": stops, "said": [slider.say(stop) for stop in stops]})
        if not sliders:
            self.frames.append(memo(_still, draw, tuple(held)))

    def show(self, look: str = "") -> None:
        key = f"live.{settings.page()}.{self.name}"
        settings.this_run().views.append(self)

        def moved() -> None:
            values = st.session_state[key]["moved"]["values"]
            for slider in self.sliders:
                if slider.key in values:
                    slider.set(values[slider.key])

        seen = ((st.session_state.get(key) or {}).get("moved") or {}).get("when")
        _component()(key=key, data=_packed(self.heads, self.frames, look=look, seen=seen), on_moved_change=moved)

    def saved(self, title: str) -> str:
        """One HTML file in which the main slider works with no server."""
        data = b64encode(_packed(self.heads[:1], self.frames[:1])).decode()
        page = (_HERE / "saved.html").read_text("utf-8")
        return page.format(title=escape(title), css=_CSS, js=_JS.replace("export default ", ""), data=data)


def show(*pictures: str) -> None:
    """Pictures with no slider. Unlike Markdown, this shows users' text as it is."""
    run = settings.this_run()
    run.pictures += 1
    _component()(key=f"picture.{run.pictures}", data=_packed([], [_zipped(["".join(pictures)])]))


def _frames(draw: Draw, before: tuple[Any, ...], stops: Sequence[int], after: tuple[int, ...]) -> bytes:
    return _zipped([_drawn(partial(draw, *before, stop, *after)) for stop in stops])


def _still(draw: Draw, held: tuple[Any, ...]) -> bytes:
    return _zipped([_drawn(partial(draw, *held))])


def _drawn(draw: Callable[[], str]) -> str:
    try:
        return draw()
    except CtxlabError as error:
        return markup.alert(str(error))


def _zipped(frames: list[str]) -> bytes:
    # Neighbouring frames are nearly alike, so this shrinks them about fiftyfold.
    return gzip.compress(json.dumps(frames).encode(), 4, mtime=0)


def _packed(sliders: list[dict[str, Any]], frames: list[bytes], **about: object) -> bytes:
    sets = [{"size": len(zipped), "id": crc32(zipped)} for zipped in frames]
    return b"".join([json.dumps({"sliders": sliders, "sets": sets, **about}).encode(), b"\n", *frames])


def _component() -> Any:
    return component("live_view", css=_CSS, js=_JS)


def component(name: str, *, js: str, css: str | None = None) -> Any:
    # A component is registered with one runtime, and tests start many.
    known = _COMPONENTS.setdefault(Runtime.instance(), {})
    if name not in known:
        known[name] = st.components.v2.component(name, css=css, js=js)
    return known[name]
