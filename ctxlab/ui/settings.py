"""A page's settings: short strings that the URL mirrors, so that a link brings the view back.

Text that a learner types is never a setting.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Any
from urllib.parse import urlencode

import streamlit as st

PRESENT = "present"
_MOST = 40
#: In seconds, at its slowest.
_ROUND_TRIP = 2


@dataclass
class Run:
    """What one run of a page has drawn so far."""

    pictures: int = 0
    views: list[Any] = field(default_factory=list)
    #: The title, and the row that it stands in.
    title: tuple[str, Any] | None = None
    #: The settings that it has depended on, and whether one of them has changed since.
    read: set[str] = field(default_factory=set)
    outdated: bool = False
    finished: bool = False


def this_run() -> Run:
    run: Run = st.session_state["run"]
    return run


def current() -> dict[str, str]:
    values: dict[str, str] = st.session_state.setdefault("settings", {}).setdefault(page(), {})
    return values


def page() -> str:
    return str(st.session_state.get("page", ""))


def presenting() -> bool:
    return current().get(PRESENT) == "1"


def enter(name: str) -> None:
    """Take the URL's settings on arrival, or after Back or Forward. A page opened bare is as it was left."""
    state, url = st.session_state, dict(list(st.query_params.to_dict().items())[:_MOST])
    arriving, was_presenting = state.get("page") != name, presenting()
    state["page"], state["run"] = name, Run()
    if url if arriving else url != current() and not _is_behind(url):
        replace(url)
    if arriving:
        put(PRESENT, "1" if was_presenting or url.get(PRESENT) == "1" else None)


def _is_behind(url: dict[str, str]) -> bool:
    """A quick second click still carries the URL from before the first."""
    old, when = st.session_state.get("old url", (None, 0.0))
    return bool(st.session_state.get("unwritten")) or (url == old and monotonic() - when < _ROUND_TRIP)


def put(key: str, value: str | None) -> None:
    """None means the default, which the URL leaves out."""
    st.session_state["unwritten"] = True
    if value is None:
        current().pop(key, None)
    else:
        current()[key] = value


def replace(values: Mapping[str, str]) -> None:
    st.session_state["unwritten"] = True
    current().clear()
    current().update(values)


def write_url() -> None:
    if (url := st.query_params.to_dict()) != current():
        st.session_state["old url"] = url, monotonic()
        st.query_params.from_dict(current())
    st.session_state["unwritten"] = False


def link() -> str:
    return f"{st.context.url}?{urlencode(current())}".removesuffix("?")
