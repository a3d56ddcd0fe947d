"""The rooms that are open on this server. They hold anonymous counts, in memory, and for a limited time."""

import math
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from hmac import compare_digest
from time import monotonic

from ctxlab.core.errors import CtxlabError

MOST_ROOMS = 50
MOST_LEARNERS = 1000
#: A room closes this long after its presenter's last request.
IDLE_SECONDS = 4 * 60 * 60
#: A learner has left once their browser has been silent this long. A tab in the background reports once a minute.
ABSENT_SECONDS = 90

_CODE = re.compile(r"[A-Z0-9]{6}")
#: The presenter's key and a learner's ticket are random, and each browser makes its own.
_RANDOM_NAME = re.compile(r"[A-Z0-9]{16,40}")


class NoSuchRoom(CtxlabError):
    def __init__(self) -> None:
        super().__init__("This room is not open. It was closed, or its presenter is away.")


class NotThePresenter(CtxlabError):
    def __init__(self) -> None:
        super().__init__("Only the room's presenter can do that.")


@dataclass
class Room:
    key: str
    last_used: float
    #: The page that the presenter is on, and its query.
    place: dict[str, object] | None = None
    #: When each ticket last reported.
    heard: dict[str, float] = field(default_factory=dict)
    #: Who has answered is kept apart from what was answered, so nothing links the two.
    answered: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    counts: defaultdict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def attend(self, ticket: object, answers: Mapping[str, int]) -> None:
        """Note that a learner is here, and count each of their answers that is their first to its question."""
        ticket = _checked(ticket, _RANDOM_NAME, "A learner's ticket")
        with self._lock:
            if ticket not in self.heard and len(self.heard) >= MOST_LEARNERS:
                raise CtxlabError(f"This room is full: it holds {MOST_LEARNERS:,} learners.")
            self.heard[ticket] = monotonic()
            for question, option in answers.items():
                if ticket not in self.answered[question]:
                    self.answered[question].add(ticket)
                    self.counts[question][option] += 1

    def leave(self, ticket: object) -> None:
        if isinstance(ticket, str) and ticket in self.heard:
            self.heard[ticket] = -math.inf

    def learners(self, question: str = "") -> int:
        """How many are here now, with any who answered this question before they left."""
        since = monotonic() - ABSENT_SECONDS
        with self._lock:
            here = {ticket for ticket, heard in self.heard.items() if heard > since}
            return len(here | self.answered.get(question, set()))

    def tallies(self) -> dict[str, Counter[int]]:
        with self._lock:
            return {question: Counter(counts) for question, counts in self.counts.items()}


class Rooms:
    """Every open room, by its code.

    >>> rooms = Rooms()
    >>> room = rooms.open("K7M2QX", key="A" * 20)
    >>> for option in (1, 0):
    ...     rooms.find("K7M2QX").attend("B" * 20, {"start/3": option})
    >>> room.tallies()
    {'start/3': Counter({1: 1})}
    """

    def __init__(self) -> None:
        self._rooms: dict[str, Room] = {}
        self._lock = threading.Lock()

    def open(self, code: object, *, key: object) -> Room:
        """The presenter chooses the code, so that a proxy can send all of a room's requests to one replica by it."""
        code = _checked(code, _CODE, "A room's code")
        key = _checked(key, _RANDOM_NAME, "A presenter's key")
        with self._lock:
            self._close_idle()
            if code not in self._rooms and len(self._rooms) >= MOST_ROOMS:
                self._close_an_empty_room()
            self._rooms.setdefault(code, Room(key, last_used=monotonic()))
        return self.presented(code, key=key)

    def find(self, code: str) -> Room:
        with self._lock:
            self._close_idle()
            if code not in self._rooms:
                raise NoSuchRoom
            return self._rooms[code]

    def presented(self, code: str, *, key: object) -> Room:
        """The room, for its presenter alone."""
        room = self.find(code)
        if not isinstance(key, str) or not key.isascii() or not compare_digest(key, room.key):
            raise NotThePresenter
        room.last_used = monotonic()
        return room

    def close(self, code: str, *, key: object) -> None:
        self.presented(code, key=key)
        with self._lock:
            self._rooms.pop(code, None)

    def _close_an_empty_room(self) -> None:
        """The one whose presenter has been away longest gives way to a new one."""
        empty = [code for code, room in self._rooms.items() if not room.learners()]
        if not empty:
            raise CtxlabError(f"This server already has {MOST_ROOMS} rooms with learners in them. Try again later.")
        del self._rooms[min(empty, key=lambda code: self._rooms[code].last_used)]

    def _close_idle(self) -> None:
        for code, room in list(self._rooms.items()):
            if monotonic() - room.last_used > IDLE_SECONDS:
                del self._rooms[code]


def _checked(value: object, pattern: re.Pattern[str], what: str) -> str:
    if not isinstance(value, str) or not pattern.fullmatch(value):
        raise CtxlabError(f"{what} is not in the right form.")
    return value
