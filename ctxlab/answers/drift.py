"""What happens to the facts when each summary is written from the one before."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxlab.blocks import Chat
from ctxlab.extract.shorten import shorten_results
from ctxlab.facts import Fact, fold, mentions
from ctxlab.notes import Note
from ctxlab.policies import Running
from ctxlab.policies.summarise import Summariser

EVERY, CAP = 6, 150


class Round(NamedTuple):
    #: The last message that the summary covers.
    upto: int
    text: str
    #: Each fact said so far, and whether the summary has it.
    facts: dict[Fact, bool]


def drift(chat: Chat, facts: Sequence[Fact], summariser: Summariser) -> Iterator[Round]:
    policy = Running(EVERY, summariser, CAP)
    history = [shorten_results(block, CAP, "") for block in chat.blocks if block.number]
    note = Note("summary", "")
    for start in range(0, len(history), EVERY):
        so_far = history[: start + EVERY]
        note = policy.rewrite(note, so_far[start:], CAP, so_far[-1])
        said = {fact: fact.within(fold(note.text)) for fact in facts if mentions(fact, so_far)}
        yield Round(so_far[-1].number + len(so_far[-1].messages) - 1, note.text, said)
