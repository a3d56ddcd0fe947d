"""The scenario that a page works on: a built-in one, the instructor's, or the visitor's own."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

from ctxlab.analysis.opening import window_range, with_facts, with_opening_budget
from ctxlab.core.errors import CtxlabError
from ctxlab.course.scene import round_sizes, shared_scenario
from ctxlab.formats.scenario import Scenario, builtin
from ctxlab.ui import settings
from ctxlab.ui.controls import Selector
from ctxlab.ui.memo import memo_for

#: The `chat` setting for the visitor's own chat. The session holds the function that fetches it under this key.
OWN = "own"
#: The `chat` setting for the instructor's scenario.
CLASS = "class"
GONE = (
    "Your chat is no longer here. It is held only while you stay connected, and a link does not carry it. "
    "Load it again on the “Your chat” page."
)
_FITTED_TO_A_CHAT = ("window", "reply", "margin", "message", "last")


@cache
def shipped(name: str, *, model: str | None = None) -> Scenario:
    """A scenario that every visitor shares, such as `shipped("refund", model="gpt-4o")`."""
    scenario = shared_scenario(Path(os.environ["CTXLAB_SCENARIO"])) if name == CLASS else builtin(name)
    scenario = scenario.with_changes(model=model or scenario.model, private=False)
    return with_facts(with_opening_budget(scenario))


def chat_choice(*built_in: str) -> Selector[str]:
    """A choice among the instructor's chat, these built-in chats, and the visitor's own."""
    options = {}
    if os.environ.get("CTXLAB_SCENARIO"):
        options[CLASS] = "This class's chat"
    for name in built_in:
        options[name] = f"{name.capitalize()} chat"
    # A link to the visitor's chat may outlive it. The choice then stays on it, and `chosen` says that it has gone.
    if OWN in st.session_state or settings.current().get("chat") == OWN:
        options[OWN] = "Your chat"
    return Selector("chat", "Chat", default=next(iter(options)), options=options, resets=_FITTED_TO_A_CHAT)


def chosen(choice: Selector[str]) -> Scenario:
    """The scenario that a `chat_choice` stands on."""
    if choice.value != OWN:
        return shipped(choice.value)
    try:
        return own_scenario()
    except CtxlabError:
        # The page ends here, so the way to another chat is shown first.
        choice.show()
        raise


def own_scenario() -> Scenario:
    """The call that the visitor chose on the "Your chat" page, at the budget that they chose there."""
    if OWN not in st.session_state:
        raise CtxlabError(GONE)
    fetch: Callable[[], Scenario] = st.session_state[OWN]
    return fetch()


def offer_own(fetch: Callable[[], Scenario]) -> None:
    """Offer a call to the lessons. It is brought into the server's process only when one of them asks for it."""
    st.session_state[OWN] = fetch
    for page, values in st.session_state["settings"].items():
        if page != settings.page() and values.get("chat") == OWN:
            for key in _FITTED_TO_A_CHAT:
                values.pop(key, None)


def window_stops(scenario: Scenario) -> list[int]:
    """Stops for a window slider: from room for only what is pinned, to room for the whole chat."""
    smallest, largest = memo_for(scenario)(window_range, scenario)
    return round_sizes(smallest, largest)
