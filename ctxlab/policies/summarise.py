"""Replace the oldest messages with a summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ctxlab.blocks import Block
from ctxlab.notes import Note
from ctxlab.policies.contract import Choice, Room, newest, tokens_of

#: Called with the blocks to stand in for and the most tokens that the text may take.
Summariser = Callable[[Sequence[Block], int], str]


def extractive(blocks: Sequence[Block], tokens: int) -> str:
    lines = [f"User: {b.texts[0]}" for b in blocks if b.role == "user" and any(map(str.isdigit, b.texts[0]))]
    return "\n".join(lines)


@dataclass(frozen=True)
class Summarise:
    #: A written summary, used in place of the summariser.
    summary: str | None = None
    summariser: Summariser = extractive

    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        if len(newest(history, room.free)) == len(history):
            return Choice(history)
        old = history[: len(history) - len(newest(history, room.free // 2))]
        note = Note("summary", self.summary or self.summariser(old, room.free // 2))
        if room.cost(note) > room.free:
            return Choice(newest(history, room.free))
        kept = newest(history, room.free - room.cost(note))
        assert tokens_of(kept) <= room.free
        return Choice(kept, [note])
