"""The one owner of what a visitor types or uploads in Explore and Your chat.

Each text has a key, made of letters, digits and hyphens. Pages read the session's copy. The browser tab keeps another
in sessionStorage, and hands it to any session that lacks it, as after a reload or a dropped connection.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ctxlab.core.errors import CtxlabError
from ctxlab.ui import live, settings, streamlit_internals

_BOX_SCRIPT = Path(__file__).with_name("own_text_box.js").read_text("utf-8")
_TAB_SCRIPT = Path(__file__).with_name("own_text_tab.js").read_text("utf-8")
_box = st.components.v2.component("own_text_box", js=_BOX_SCRIPT, isolate_styles=False)
_tab_copy = st.components.v2.component("own_text_tab", js=_TAB_SCRIPT, isolate_styles=False)
_TAB = "own-text"
_TOO_LONG = "What you typed has gone: it was too long for this browser tab to keep. Please paste it again."
#: Half of a surrogate pair can be pasted, but cannot be tokenised or sent back.
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


@dataclass
class _Texts:
    #: None for a text that was put back to its default.
    by_key: dict[str, str | None] = field(default_factory=dict)
    #: Tells the browser's reports to this session from those that it made to an earlier one.
    session: str = field(default_factory=token_hex)
    #: How often a page has replaced each text, so that the browser knows when to give up what it has.
    replacements: Counter[str] = field(default_factory=Counter)
    #: The keys of the texts that were too long for the tab, until the visitor types them again.
    lost: set[str] = field(default_factory=set)


def _texts() -> _Texts:
    texts: _Texts = st.session_state.setdefault("texts", _Texts())
    return texts


def get(key: str, default: str = "") -> str:
    """What the visitor has typed under this key, whether or not its box is in view."""
    text = _texts().by_key.get(key)
    return default if text is None else text


def put(key: str, text: str | None) -> None:
    """Replace a text. None brings its default back. The tab hears of it at the next `keep_in_tab`."""
    _take(key, text)
    _texts().replacements[key] += 1


def _take(key: str, text: str | None) -> None:
    _texts().by_key[key] = text and _HALF_A_PAIR.sub("?", text)
    _texts().lost.discard(key)


def area(key: str, label: str, default: str = "", *, resets: Sequence[str] = (), **options: Any) -> str:
    """Show a text area, which reports when it is left. Returns its text.

    The settings in `resets` go back to their defaults when the text is changed.
    """
    widget = f"text-{key}"

    def take_text() -> None:
        _take(key, st.session_state[widget])
        settings.reset(*resets)

    st.session_state[widget] = get(key, default)
    st.text_area(label, key=widget, on_change=take_text, **options)
    return get(key, default)


def live_area(key: str, label: str, default: str, *, restore_label: str) -> str:
    """Like `area`, but it reports every key, so call it in a fragment. A button brings the default back.

    Streamlit has `live=` only on `st.text_input`, which would drop the line breaks of a paste. Those are tokens too.
    """
    widget = f"text-{key}"

    def revision() -> dict[str, object]:
        return {"session": _texts().session, "replacements": _texts().replacements[key]}

    def take_typing() -> None:
        typed = st.session_state[widget].get("typed")
        # The browser also repeats to a new session what it last told the old one. The tab's copy is newer than that.
        if isinstance(typed, dict) and typed.get("revision") == revision():
            _take(key, str(typed.get("text")))

    text = get(key, default)
    data = {"label": label, "text": text, "revision": revision()}
    _box(key=widget, data=data, on_typed_change=take_typing)
    if st.button(restore_label, disabled=text == default, type="tertiary"):
        put(key, None)
        # The tab must forget the text too, and `keep_in_tab` is outside the fragment.
        st.rerun()
    return text


def upload(key: str, label: str, take: Callable[[str, bytes], None], **options: Any) -> None:
    """Show a field for a file. `take` gets its name and its bytes once, and a CtxlabError from it is shown here."""
    # A file field cannot be emptied, so each file leaves a new field behind it.
    widget = f"{key}.{st.session_state.setdefault(f'{key}.field', token_hex())}"

    def take_file() -> None:
        # Until the page is redrawn, the browser reports the old field again with every other change.
        file = st.session_state.get(widget)
        if not isinstance(file, UploadedFile):
            return
        del st.session_state[f"{key}.field"], st.session_state[widget]
        streamlit_internals.release_upload(file.file_id)
        try:
            take(file.name, file.getvalue())
        except CtxlabError as error:
            st.session_state[f"{key}.error"] = str(error)

    st.file_uploader(label, key=widget, on_change=take_file, **options)
    if error := st.session_state.pop(f"{key}.error", ""):
        live.alert(error)


def keep_in_tab() -> None:
    """Bring the tab's copy and the session's into step, and say if a text has gone. Every page starts with this."""
    texts = _texts()
    data = {"texts": texts.by_key, "revision": [texts.session, texts.replacements.total()]}
    _tab_copy(key=_TAB, data=data, on_found_change=_take_from_tab)
    # The notice always has a place, so that the elements after it keep theirs.
    notice = st.empty()
    if texts.lost:
        notice.warning(_TOO_LONG)


def _take_from_tab() -> None:
    found = st.session_state[_TAB].get("found")
    if not isinstance(found, dict):
        return
    for key, text in found.items():
        if key in _texts().by_key:
            continue
        if isinstance(text, str):
            _take(key, text)
        else:
            _take(key, None)
            _texts().lost.add(key)
