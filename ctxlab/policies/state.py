"""Keep what was said about ids, amounts, dates, names, constraints and commitments, with its sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxlab.core.errors import whole_number
from ctxlab.policies.contract import FULL_CARE, Choice, Room, end_of_dropped, fits, newest
from ctxlab.policies.evictions import Spacing, evict, filled
from ctxlab.policies.last_n import LastN
from ctxlab.policies.quoting.notes import quote_evicted
from ctxlab.tokens.blocks import Block


@dataclass(frozen=True)
class State:
    #: Keep only this many messages word for word, as `last_n` does. By default, as many as fit.
    last: int | None = None
    #: The most tokens of the state. Messages are quoted whole, so this is room for about ten of them.
    cap: int = 1000
    care = FULL_CARE

    def __post_init__(self) -> None:
        if self.last is not None:
            whole_number("last", self.last, least=1)
        whole_number("cap", self.cap, least=1)

    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        allowed = Choice(history)
        if self.last:
            allowed = LastN(self.last)(history, question, room)
        if len(allowed.blocks) == len(history) and fits(history, room):
            return Choice(history)
        tokens = min(self.cap, room.shared * 2 // 3, room.free)
        if self.last:
            kept = newest(allowed.blocks, room.free - tokens)
            end = end_of_dropped(history, room, kept=len(kept))
            request = []
        else:
            evicted = evict(history, room, Spacing(for_notes=tokens))
            kept, end, request = evicted.blocks, evicted.latest.end, evicted.request
        notes = quote_evicted(room, kind="state", end=end, tokens=tokens, beside=request)
        if not notes:
            return Choice(newest(allowed.blocks, room.free), why=allowed.why)
        kept = filled(allowed.blocks, kept, room.free - room.cost(*notes))
        return Choice(kept, notes, why="it was evicted, and the state does not quote it")
