"""The settings of a page that Streamlit draws: short strings that the URL mirrors, so a link brings the view back.

The URL is read when a visitor arrives. After that the player's bar writes it. Typed text is never a setting.

Streamlit's `bind="query-params"` cannot take this place. It spells an option by its label, which changes with a
lesson's wording; it has no value for a widget that is not drawn yet; and a component's slider cannot be bound.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st

#: These say how a page is shown, or come from whoever passed the link on. They are no setting of an instrument.
_OTHER_KEYS = ("view", "present", "embed", "embed_options", "fbclid", "gclid")
_MOST_KEYS = 40


@dataclass
class Visit:
    """A visitor's stay on one page."""

    slug: str
    #: What the URL said on arrival.
    link: dict[str, str]
    #: Counts the visitor's arrivals, so that the player can tell a new one from a rerun.
    number: int
    #: The URLs that this visit has had. A rerun may bring any of them, since Streamlit does not see the bar
    #: change the address. None of them is a new arrival.
    urls: list[dict[str, str]] = field(default_factory=list)
    #: How many pictures this run has shown. Each takes its key from this.
    pictures: int = 0

    @property
    def is_presenting(self) -> bool:
        return self.link.get("present") == "1"

    @property
    def asks_for_explore(self) -> bool:
        """A link that has settings and no step opens Explore with them."""
        if "view" in self.link:
            return self.link["view"] == "explore"
        return "step" not in self.link and bool(_settings_in(self.link))


def enter(slug: str) -> None:
    """Start a run of this page. On arrival, a link's settings replace those that the page was left with."""
    state = st.session_state
    url = dict(list(st.query_params.to_dict().items())[:_MOST_KEYS])
    # The player alone reads and writes a room's code.
    url.pop("join", None)
    last: Visit | None = state.get("visit")
    if last and last.slug == slug and url in last.urls:
        last.pictures = 0
        return
    state["visit"] = Visit(slug, link=url, number=last.number + 1 if last else 1, urls=[url])
    if _settings_in(url) and "step" not in url:
        current().clear()
        current().update(_settings_in(url))


def visit() -> Visit:
    found: Visit = st.session_state["visit"]
    return found


def query(**others: str) -> dict[str, str]:
    """The URL that brings this view back."""
    url = {**others, **current()}
    if visit().is_presenting:
        url["present"] = "1"
    if url not in visit().urls:
        visit().urls.append(url)
    return url


def current() -> dict[str, str]:
    values: dict[str, str] = st.session_state.setdefault("settings", {}).setdefault(visit().slug, {})
    return values


def of_other_pages() -> list[dict[str, str]]:
    return [values for slug, values in st.session_state["settings"].items() if slug != visit().slug]


def put(key: str, value: str) -> None:
    current()[key] = value


def reset(*keys: str) -> None:
    """Put these settings back to their defaults, which the URL leaves out."""
    for key in keys:
        current().pop(key, None)


def _settings_in(url: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in url.items() if key not in _OTHER_KEYS and not key.startswith("utm_")}
