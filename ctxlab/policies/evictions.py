"""Evicting rarely and deeply, so that the start of the prompt stays the same for many calls and the prompt cache hits.

Where evictions fall follows from the conversation and the room alone: they are played from the first message on. So a
fit needs no memory of earlier calls, and one that has such a memory only saves itself the replay.
"""

import threading
from bisect import bisect_left
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from ctxlab.policies.contract import Room, from_an_answer, from_index, newest, place_in
from ctxlab.tokens.blocks import Block, tokens_of

#: No provider caches fewer tokens than about this, so a smaller room is better used in full than kept steady.
LEAST_CACHED = 1024
#: Held back for the mark that the pipeline may put in a gap.
SLACK = 20
#: An eviction spares the last two answers unless they take more than this share of the limit.
LATEST_SHARE = 0.8


class Eviction(NamedTuple):
    #: The position of the block whose arrival caused it.
    arrived: int
    #: The blocks before this position are gone.
    end: int
    #: Except for this one, if any: the user's message that was still being worked on.
    request: int | None = None


class Evicted(NamedTuple):
    """The history after all evictions so far."""

    #: The `end` of each eviction, oldest first. Empty if there has been none.
    ends: Sequence[int]
    #: An older request that stays until the next eviction, if there is one.
    request: list[Block]
    recent: Sequence[Block]

    @property
    def end(self) -> int:
        return self.ends[-1] if self.ends else 0

    @property
    def blocks(self) -> list[Block]:
        return [*self.request, *self.recent]


def evict(
    history: Sequence[Block],
    room: Room,
    *,
    reserve: int,
    keep_share: float,
    size_of: Callable[[Block, int], int] | None = None,
) -> Evicted:
    """Let messages fill the room less `reserve`, which is for notes, then evict down to `keep_share` of that.

    `size_of(block, limit)` is for a policy that sends blocks shortened.
    """
    key = (_Plan, room.shared, room.standing, reserve, keep_share, size_of)
    plan = room.chat.workspace.recent(key, lambda: _Plan(room, reserve, keep_share, size_of))
    blocks = room.chat.blocks
    last, ends = plan.evictions(blocks)
    request = []
    # The request is not in the history while it is the question, because it is then pinned.
    if last.request is not None and place_in(history, blocks[last.request]) is not None:
        request.append(blocks[last.request])
    return Evicted(ends, request, from_index(history, blocks[last.end].index))


def limit_of(room: Room, reserve: int) -> int:
    """The most tokens that messages may take beside notes of `reserve` tokens."""
    return max(room.shared - reserve - min(SLACK, room.shared // 20), 0)


def filled(history: Sequence[Block], kept: Sequence[Block], free: int) -> list[Block]:
    """The kept blocks within `free` tokens, with more of the newest if the room is too small to be cached."""
    if tokens_of(kept) > free:
        return list(newest(kept, free))
    if free >= LEAST_CACHED:
        return list(kept)
    kept_already = set(kept)
    # Every block takes at least a token, so older ones than these cannot fit.
    others = [block for block in history[-len(kept) - free :] if block not in kept_already]
    more = from_an_answer(newest(others, free - tokens_of(kept)))
    return sorted([*more, *kept], key=attrgetter("index"))


class _Plan:
    """The evictions of one conversation in one room. It is extended as the conversation grows."""

    def __init__(
        self, room: Room, reserve: int, keep_share: float, size_of: Callable[[Block, int], int] | None
    ) -> None:
        self._shared = room.shared
        self._standing = room.standing
        self._limit = limit_of(room, reserve)
        self._keep = self._limit * keep_share
        self._size_of = size_of
        #: The tokens of all blocks before each position.
        self._before = [0]
        self._evictions = [Eviction(arrived=-1, end=0)]
        self._ends: list[int] = []
        self._lock = threading.Lock()

    def evictions(self, blocks: Sequence[Block]) -> tuple[Eviction, list[int]]:
        """The latest eviction, and the ends of all of them."""
        last = len(blocks) - 1
        with self._lock:
            # The last block is not recorded, because more of its results may still arrive.
            for position in range(len(self._before) - 1, last):
                self._before.append(self._before[-1] + self._size(blocks[position]))
                if eviction := self._on_arrival(blocks, position, self._before[-1], self._evictions[-1]):
                    self._evictions.append(eviction)
                    self._ends.append(eviction.end)
        count = bisect_left(self._evictions, last, key=attrgetter("arrived"))
        previous = self._evictions[count - 1]
        ends = self._ends[: count - 1]
        total = self._before[last] + self._size(blocks[last])
        if eviction := self._on_arrival(blocks, last, total, previous):
            return eviction, [*ends, eviction.end]
        return previous, ends

    def _size(self, block: Block) -> int:
        if block.index in self._standing:
            return 0
        if self._size_of:
            return self._size_of(block, self._limit)
        return block.tokens

    def _on_arrival(self, blocks: Sequence[Block], position: int, total: int, previous: Eviction) -> Eviction | None:
        """The eviction that this block causes, if any. `total` is the tokens of all blocks up to and including it."""

        def held(eviction: Eviction) -> int:
            tokens = total - self._before[eviction.end]
            if eviction.request is not None:
                tokens += self._before[eviction.request + 1] - self._before[eviction.request]
            return tokens

        # Until something is evicted there is no note, so messages may have its room too.
        limit = self._limit if previous.end else self._shared
        if held(previous) <= limit or position == previous.end:
            return None

        # The prompt goes on with an answer, so that the turns still alternate after the note.
        options = []
        request = previous.request
        for end in range(previous.end, position + 1):
            if blocks[end].role == "user":
                request = end
            elif blocks[end].role == "assistant" and end > previous.end:
                options.append(Eviction(position, end, request))
        # Only the latest request is still being worked on.
        options = [option if option.request == request else option._replace(request=None) for option in options]
        for rank, option in enumerate(options):
            is_latest = rank >= len(options) - 2
            if held(option) <= self._keep or (is_latest and held(option) <= self._limit * LATEST_SHARE):
                return option
        return Eviction(position, position, None if request == position else request)
