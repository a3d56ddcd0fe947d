"""Explore's controls. Each stands for one setting, whose value can be read before, or without, its being shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from ctxlab.course.controls import label_of, url_text
from ctxlab.course.words import Words
from ctxlab.ui import settings

T = TypeVar("T")
N = TypeVar("N", int, float)

#: The most tokens that a field or a link may set, which is more than any model's window.
MOST_TOKENS = 10_000_000
_FIELD_PIXELS = 40


@dataclass(frozen=True)
class Control(Generic[T]):
    #: The setting's name in the URL.
    key: str
    label: str
    _: KW_ONLY
    default: T

    def parse(self, text: str) -> T:
        """The value that this text in a URL stands for. Raises ValueError if the control cannot have it."""
        raise NotImplementedError

    @property
    def value(self) -> T:
        text = settings.current().get(self.key)
        if text is None:
            return self.default
        try:
            return self.parse(text)
        except ValueError:
            settings.reset(self.key)
            st.toast(f"“{self.label}” cannot have the value in this link, so it is back at its default.")
            return self.default

    def set(self, value: T) -> None:
        """Change the setting. A default value is left out of the URL."""
        if value is None or value == self.default:
            settings.reset(self.key)
        else:
            settings.put(self.key, url_text(value))

    def bound(self) -> dict[str, Any]:
        """The arguments that tie a Streamlit widget to this setting. Give it the value as its default too.

        Streamlit tells the browser of a new value only once. A widget whose script is still loading misses that, opens
        on its default, and reports the default as the visitor's choice.
        """
        widget = f"{settings.visit().slug}.{self.key}"
        value = self.value
        if widget not in st.session_state or st.session_state[widget] != value:
            st.session_state[widget] = value
        return {"key": widget, "on_change": lambda: self.set(st.session_state[widget])}


@dataclass(frozen=True, kw_only=True)
class Selector(Control[T]):
    """One of a few options.

    >>> Selector("bits", "Weights", default=16, options={16: "16 bits", 8: "8 bits"}).parse("8")
    8
    """

    #: The options, or a mapping from each option to its label.
    options: Sequence[T] | Mapping[T, str]
    #: Settings that go back to their defaults when another option is chosen.
    resets: Sequence[str] = ()

    def set(self, value: T) -> None:
        super().set(value)
        settings.reset(*self.resets)

    def parse(self, text: str) -> T:
        for option in self.options:
            if str(option) == text:
                return option
        raise ValueError("not one of the options")

    def name(self, option: T) -> str:
        if isinstance(self.options, Mapping):
            return self.options[option]
        return str(option)

    def show(self) -> T:
        options = list(self.options)
        st.segmented_control(
            self.label, options, default=self.value, format_func=self.name, required=True, wrap=True, **self.bound()
        )
        return self.value

    def menu(self, *, width: int = 220) -> T:
        """Show it as a menu. Use this for many options, and for a visitor's text: a menu does not read Markdown."""
        options = list(self.options)
        st.selectbox(
            self.label, options, index=options.index(self.value), format_func=self.name, width=width, **self.bound()
        )
        return self.value


def worded(words: Words, name: str, options: Sequence[T], *, key: str = "", resets: Sequence[str] = ()) -> Selector[T]:
    """A choice that opens on its first option, with the wording that a step's control of this name has."""
    labels = {option: label_of(name, option, words) for option in options}
    return Selector(key or name, words.text(f"{name}.label"), default=options[0], options=labels, resets=resets)


@dataclass(frozen=True)
class Toggle(Control[bool]):
    """On or off, which the URL gives as 1 or 0.

    >>> Toggle("state", "Add structured state", default=False).parse("1")
    True
    """

    def parse(self, text: str) -> bool:
        if text not in ("0", "1"):
            raise ValueError("neither 0 nor 1")
        return text == "1"

    def show(self) -> bool:
        # A toggle is lower than a field, so it is centred in a box of a field's height to line up with its row.
        with st.container(height=_FIELD_PIXELS, width="content", border=False, vertical_alignment="center"):
            st.toggle(self.label, value=self.value, **self.bound())
        return self.value


@dataclass(frozen=True, kw_only=True)
class Number(Control[N]):
    """A number in a range. It is a whole number if `step` is.

    >>> Number("size", "Head size", default=128, minimum=1, maximum=4096, step=32).parse("64")
    64
    """

    minimum: N
    maximum: N
    step: N

    def parse(self, text: str) -> N:
        int_or_float = type(self.step)
        value = int_or_float(text)
        if not self.minimum <= value <= self.maximum:
            raise ValueError("out of range")
        return value

    def show(self) -> N:
        st.number_input(
            self.label,
            # A chat may bring a default that is larger than a field allows.
            value=min(self.value, self.maximum),
            min_value=self.minimum,
            max_value=self.maximum,
            step=self.step,
            format="%d" if isinstance(self.step, int) else "%g",
            width=170,
            **self.bound(),
        )
        return self.value


@dataclass(frozen=True, kw_only=True)
class PictureSlider(Control[int]):
    """A slider that `live.instrument` shows above its picture. A link or a field may set a value between its stops.

    >>> PictureSlider("layers", "Layers", default=32, stops=(8, 32, 80)).parse("40")
    40
    """

    stops: Sequence[int]
    format_value: Callable[[int], str] = "{:,}".format
    #: Whether it has a button that plays through its stops.
    plays: bool = False
    #: If given, a link or a field may set any value from 1 up to this, even outside the stops.
    maximum: int | None = None

    def parse(self, text: str) -> int:
        return self.field().parse(text)

    def field(self) -> Number[int]:
        """A field for the same setting, in which an exact value can be typed."""
        lowest = self.stops[0] if self.maximum is None else 1
        highest = max(self.stops[-1], self.maximum or 0)
        return Number(self.key, self.label, default=self.default, minimum=lowest, maximum=highest, step=100)


def tabs(panels: Mapping[str, Callable[[], None]]) -> None:
    """Show a tab for each label, and run the open one's function. A link to an unknown tab opens the first."""
    labels = list(panels)
    opened = settings.current().get("tab", "")
    if opened not in labels:
        opened = labels[0]
    widget = f"{settings.visit().slug}.tab"
    st.session_state[widget] = opened
    containers = st.tabs(labels, key=widget, on_change=lambda: settings.put("tab", st.session_state[widget]))
    with containers[labels.index(opened)]:
        panels[opened]()


def row() -> Any:
    """A container that puts controls side by side."""
    return st.container(horizontal=True, vertical_alignment="bottom")
