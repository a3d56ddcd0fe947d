"""A page's settings: short strings that the URL mirrors, so that a link brings the view back.

Text that a learner types is never a setting.
"""

from collections.abc import Mapping
from urllib.parse import urlencode

import streamlit as st

PRESENT = "present"
_MOST = 40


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
    # A quick second click carries the URL from before the first, so a control's own word comes first.
    changed = state.pop("changed", False)
    state["page"], state["pictures"] = name, 0
    if url if arriving else not changed and url != current():
        replace(url)
    if arriving:
        put(PRESENT, "1" if was_presenting or url.get(PRESENT) == "1" else None)
    state.pop("changed", None)


def put(key: str, value: str | None) -> None:
    """None means the default, which the URL leaves out."""
    st.session_state["changed"] = True
    if value is None:
        current().pop(key, None)
    else:
        current()[key] = value


def replace(values: Mapping[str, str]) -> None:
    st.session_state["changed"] = True
    current().clear()
    current().update(values)


def write_url() -> None:
    st.session_state.pop("changed", None)
    if st.query_params.to_dict() != current():
        st.query_params.from_dict(current())


def link() -> str:
    return f"{st.context.url}?{urlencode(current())}".removesuffix("?")
