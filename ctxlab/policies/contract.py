"""Policies choose; the pipeline pins, pairs, orders, counts, checks and reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ctxlab.blocks import Block
from ctxlab.notes import Note
from ctxlab.tokens import Counter


@dataclass(frozen=True)
class Room:
    """The space that a policy may fill."""

    free: int
    counter: Counter
    #: What is in the prompt whatever the policy chooses.
    pinned: Sequence[Block] = ()

    def cost(self, note: Note) -> int:
        return self.counter.block([note.message])[0]


@dataclass(frozen=True)
class Choice:
    """Blocks from the history, whole or `rewritten`, and notes. Together they fit the room."""

    blocks: Sequence[Block]
    notes: Sequence[Note] = ()
    #: Why the blocks that it left out went, as the end of "dropped because ...".
    why: str = "newer messages filled the budget"
    #: Something that went wrong and that the user must be shown, such as a failed summariser.
    failure: str = ""


#: Called with the unpinned history, oldest first, the text of the question, and the room.
#: A policy with `pins_system = False` gets the system messages as history too.
Policy = Callable[[Sequence[Block], str, Room], Choice]


def newest(history: Sequence[Block], free: int) -> Sequence[Block]:
    """The longest run of latest blocks that fits."""
    start = len(history)
    for block in reversed(history):
        free -= block.tokens
        if free < 0:
            break
        start -= 1
    return history[start:]


def tokens_of(blocks: Sequence[Block]) -> int:
    return sum([block.tokens for block in blocks])
