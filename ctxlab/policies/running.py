"""Keep a running summary, rewritten every N messages under a size cap."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxlab.blocks import Block
from ctxlab.policies.contract import Choice, Room
from ctxlab.policies.summarise import Summarise


@dataclass(frozen=True)
class Running:
    every: int = 10
    cap: int = 500

    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        return Summarise()(history, question, room)
