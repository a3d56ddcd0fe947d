"""Sharing the interpreter while one visitor's own chat is worked on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL, _SHORT = sys.getswitchinterval(), 0.0003
_working: list[None] = []


@contextmanager
def short_turns() -> Iterator[None]:
    """A page needs hundreds of turns, and waits out long work for each. All the time, short turns would cost more."""
    _working.append(None)
    sys.setswitchinterval(_SHORT)
    try:
        yield
    finally:
        _working.pop()
        sys.setswitchinterval(_SHORT if _working else _USUAL)
