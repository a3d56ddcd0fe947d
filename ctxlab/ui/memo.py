"""Results kept between reruns. What comes from a visitor's text is kept for that visitor alone."""

from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import lru_cache
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

from ctxlab.ui.turns import short_turns

T = TypeVar("T")


class Memo:
    def __init__(self, size: int) -> None:
        self._slot: Callable[..., tuple[Lock, list[Any]]] = lru_cache(size)(lambda *key: (Lock(), []))

    def __call__(self, work: Callable[..., T], *arguments: Hashable) -> T:
        # A room of learners asks for the same thing at once. One of them works it out, and the rest wait.
        lock, held = self._slot(work, *arguments)
        with lock:
            if not held:
                with nullcontext() if self is SHARED else short_turns():
                    held.append(work(*arguments))
        result: T = held[0]
        return result


SHARED = Memo(2000)


def private() -> Memo:
    """It goes when the visitor's connection does."""
    if "memo" not in st.session_state:
        st.session_state["memo"] = Memo(64)
    memo: Memo = st.session_state["memo"]
    return memo
