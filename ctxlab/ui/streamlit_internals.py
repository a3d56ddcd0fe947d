"""All that relies on more than Streamlit documents. `pyproject.toml` holds Streamlit to one minor version for this."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit import cli_util, config
from streamlit.components.v2.bidi_component import main as components
from streamlit.components.v2.bidi_component import serialization
from streamlit.components.v2.presentation import make_bidi_component_presenter
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server import server_util

#: Streamlit has no option that hides its header or removes the padding around a page, so CSS does both.
STYLE = f"<style>{(Path(__file__).parent / 'streamlit_internals.css').read_text('utf-8')}</style>"


def release_upload(file_id: str) -> None:
    """Streamlit would keep an uploaded file's bytes until the visitor's session is collected."""
    if context := get_script_run_ctx():
        manager: Any = context.uploaded_file_mgr
        manager.remove_file(context.session_id, file_id)


def own_url() -> str:
    """The address that Streamlit prints, with the port that it really got."""
    return server_util.get_url(st.get_option("browser.serverAddress") or "localhost")


def open_browser(url: str) -> None:
    """Streamlit opens no browser for an `st.App`. Its own helper keeps the browser's output off the terminal."""
    if not st.get_option("server.headless"):
        cli_util.open_browser(url)


def shorten_reruns() -> None:
    """Leave out work that Streamlit repeats on every rerun, and that changes nothing in this app."""
    # It would search all its options for the theme's six sections.
    config.get_options_for_section = cache(config.get_options_for_section)
    # It would try each value given to a component against every kind of data frame. Ours are all plain JSON.
    serialization.is_dataframe_like = lambda obj: False  # type: ignore[attr-defined]
    components.make_bidi_component_presenter = _presenter_of_triggers  # type: ignore[attr-defined, assignment]


def _presenter_of_triggers(triggers_id: str, *others: Any) -> Any:
    """Streamlit's presenter adds a component's triggers to its state, and defines a new class each time it does.

    Every field on a page reads the state of every component, so the presenter is called only if a trigger has fired.
    """
    with_triggers = make_bidi_component_presenter(triggers_id, *others)

    def present(state: object, session: Any) -> object:
        return with_triggers(state, session) if session._new_widget_state.get(triggers_id) else state

    return present


def streamlit_scripts() -> dict[str, Path]:
    """Each script and style sheet, by the part of its URL after "/static/". Streamlit serves them uncompressed."""
    folder = Path(st.__file__).parent / "static" / "static"
    scripts = {}
    for pattern in ("*/*.js", "*/*.css"):
        for file in folder.glob(pattern):
            scripts[file.relative_to(folder).as_posix()] = file
    return scripts
