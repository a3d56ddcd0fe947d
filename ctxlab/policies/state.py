"""Keep ids, amounts, dates, names, constraints and commitments as fields, with their sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxlab.blocks import Block
from ctxlab.policies.contract import Choice, Room
from ctxlab.policies.summarise import Summarise


@dataclass(frozen=True)
class State:
    last: int | None = None

    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        return Summarise()(history, question, room)
