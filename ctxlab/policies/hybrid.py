"""Keep the latest exchange, and quote the values and passages that matter from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxlab.blocks import Block
from ctxlab.policies.contract import Choice, Room
from ctxlab.policies.summarise import Summarise


@dataclass(frozen=True)
class Hybrid:
    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        return Summarise()(history, question, room)
