"""Results kept between reruns. What comes from a visitor's text is kept for that visitor alone."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


class Memo:
    def __init__(self, size: int) -> None:
        self._call: Callable[..., Any] = lru_cache(size)(lambda work, *arguments: work(*arguments))

    def __call__(self, work: Callable[..., T], *arguments: Hashable) -> T:
        result: T = self._call(work, *arguments)
        return result


SHARED = Memo(2000)


def private() -> Memo:
    """It goes when the visitor's connection does."""
    if "memo" not in st.session_state:
        st.session_state["memo"] = Memo(64)
    memo: Memo = st.session_state["memo"]
    return memo
