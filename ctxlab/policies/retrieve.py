"""Search the stored history for the question, and bring back the messages that match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ctxlab.policies.contract import FULL_CARE, Care, Choice, Room, fits, place_in
from ctxlab.policies.quoting.notes import archive_of
from ctxlab.policies.ranked import by_rank
from ctxlab.tokens.blocks import Block


@dataclass(frozen=True)
class Retrieve:
    care: ClassVar[Care] = FULL_CARE

    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        if fits(history, room):
            return Choice(history)
        end = room.chat.position_of(history[-1]) + 1
        scores = archive_of(room, end).search(question, end)
        best_first = sorted(scores, key=lambda position: (-scores[position], -position))
        hits = _places_in(history, [room.chat.blocks[position] for position in best_first])
        why = "the search for the question did not find it, or better matches filled the budget"
        return Choice(by_rank(history, hits, room), why=why)


def _places_in(history: Sequence[Block], blocks: Sequence[Block]) -> Iterator[int]:
    """Each block is looked up only when it is reached, since the room fills long before the last."""
    for block in blocks:
        place = place_in(history, block)
        if place is not None:
            yield place
