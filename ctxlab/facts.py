"""Fact tracking: is a fact in the prompt, what carries it, and at which message did it leave?"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from unicodedata import normalize

from ctxlab.blocks import Block, Chat
from ctxlab.budget import Budget
from ctxlab.conversation import text_of
from ctxlab.errors import CtxlabError
from ctxlab.fitted import Fitted, Outcome
from ctxlab.pipeline import attempt
from ctxlab.policies import Policy

#: A policy may bring a fact back for a while. Up to this many calls are all tried, to find its last
#: departure; in a longer chat a bisection finds one of them.
WALK = 60


@dataclass(frozen=True)
class Fact:
    name: str
    #: The fact is present if any one of these is, in any letter case.
    spellings: tuple[str, ...]
    kind: str = ""
    #: A question to which the fact is the answer, for asking a model.
    probe: str = ""
    #: The message that uses it again. It is judged in the prompt before that one, which would otherwise carry it.
    needed_at: int | None = None

    def __post_init__(self) -> None:
        if not self.spellings or not all(spelling.strip() for spelling in self.spellings):
            raise CtxlabError(f"The fact {self.name!r:.60} needs some text to look for.")

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(spelling) for spelling in self.spellings]

    @cached_property
    def _hint(self) -> str:
        """Text that any holder of the fact has. It rules most messages out without a call."""
        return self._folded[0] if len(self._folded) == 1 else ""

    def within(self, folded: str) -> bool:
        """Whether text that has been through `fold` holds it. 4417 is not in 44170."""
        for spelling in self._folded:
            at = folded.find(spelling)
            while at >= 0:
                if not _inside_word(folded, at) and not _inside_word(folded, at + len(spelling)):
                    return True
                at = folded.find(spelling, at + 1)
        return False


_SAME_RUN = re.compile(r"[0-9]{2}|[a-z]{2}")


def _inside_word(text: str, at: int) -> bool:
    return at > 0 and _SAME_RUN.match(text, at - 1) is not None


def fold(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


def _folded_texts(block: Block) -> list[str]:
    return [fold(text) for text in block.texts]


@dataclass(frozen=True)
class Status:
    fact: Fact
    #: The first message that holds it: 0 for the system prompt, None if the chat never says it.
    said_in: int | None
    #: What holds it in the prompt, such as "message 3" or "summary"; empty if it is lost.
    carrier: str
    #: For a lost fact, the message whose arrival pushed it out, and why.
    left_at: int | None = None
    why: str = ""

    @property
    def kept(self) -> bool:
        return bool(self.carrier)

    @property
    def story(self) -> str:
        needed = f"needed for message {self.fact.needed_at}; " if self.fact.needed_at else ""
        if self.kept:
            return f"{needed}kept by {'' if self.carrier.startswith('message') else 'the '}{self.carrier}"
        if self.said_in is None:
            return f"lost: {self.why}"
        said = f"message {self.said_in}" if self.said_in else "the system prompt"
        return f"{needed}said in {said}, lost at message {self.left_at}: {self.why}"

    def to_dict(self) -> dict[str, object]:
        where = {"said_in": self.said_in, "carrier": self.carrier, "left_at": self.left_at}
        where["needed_at"] = self.fact.needed_at
        return {"fact": self.fact.name, "kept": self.kept, **where, "why": self.why}


def mentions(fact: Fact, blocks: Sequence[Block]) -> list[int]:
    """The numbers of the messages that hold the fact."""
    search = fact._hint
    return [
        block.number and block.number + offset
        for block in blocks
        for offset, text in enumerate(block.memo(_folded_texts))
        if search in text and fact.within(text)
    ]


def carrier(fact: Fact, fitted: Fitted) -> str:
    """What holds the fact in this prompt, or "" if nothing does."""
    if numbers := mentions(fact, fitted.blocks):
        return f"message {numbers[0]}" if numbers[0] else "system prompt"
    return next((part.label for part in fitted.added if fact.within(fold(text_of(part.message)))), "")


def _prompts(chat: Chat, budget: Budget, policy: Policy) -> Callable[[int], Fitted | None]:
    """The prompt when the chat had so many blocks; None where it does not fit."""

    @cache
    def prompt_after(blocks: int) -> Fitted | None:
        return attempt(chat.first(blocks), budget, policy)

    return prompt_after


def _when_needed(fact: Fact, chat: Chat) -> Chat:
    return chat.upto(fact.needed_at - 1) if fact.needed_at else chat


def carriers(chat: Chat, budget: Budget, policy: Policy, facts: Sequence[Fact]) -> Iterator[str]:
    """What carries each fact when it is needed; "" for a lost one. The policy never sees `facts`."""
    prompt_after = _prompts(chat, budget, policy)
    for fact in facts:
        fitted = prompt_after(len(_when_needed(fact, chat).blocks))
        yield carrier(fact, fitted) if fitted else ""


def track(chat: Chat, budget: Budget, policy: Policy, facts: Sequence[Fact]) -> list[Status]:
    """As `carriers`, with when and why each lost fact left."""
    prompt_after = _prompts(chat, budget, policy)
    return [_status(fact, _when_needed(fact, chat), prompt_after) for fact in facts]


def _status(fact: Fact, chat: Chat, prompt_after: Callable[[int], Fitted | None]) -> Status:
    said = mentions(fact, chat.blocks)
    said_in = said[0] if said else None
    final = prompt_after(len(chat.blocks))
    if final and (held_by := carrier(fact, final)):
        return Status(fact, said_in, held_by)
    if not said:
        return Status(fact, None, "", why="the chat never says it")
    if not final:
        return Status(fact, said_in, "", chat.length, "that call does not fit in the window at all")
    last_said = next(at for at in range(len(chat.blocks), 0, -1) if mentions(fact, [chat.blocks[at - 1]]))
    gone = _departure(lambda blocks: bool((then := prompt_after(blocks)) and carrier(fact, then)), last_said, chat)
    fate = next(fate for fate in final.fates if fate.number == said[-1])
    why = {
        Outcome.SHORTENED: "its message was shortened and this part was cut",
        Outcome.NOTED: "the note that replaced its message left it out",
    }.get(fate.outcome, fate.why)
    return Status(fact, said_in, "", chat.first(gone).length, why)


def _departure(held: Callable[[int], bool], said: int, chat: Chat) -> int:
    """How many blocks the chat had when the fact left. It is not in the last prompt."""
    later = range(said + 1, len(chat.blocks))
    if len(later) <= WALK:
        return next((blocks + 1 for blocks in reversed(later) if held(blocks)), min(said + 1, len(chat.blocks)))
    return later.start + bisect_left(later, True, key=lambda blocks: not held(blocks))
