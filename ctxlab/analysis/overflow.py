"""What can happen to a request that is too large: it is rejected, its reply is cut short, or it is trimmed."""

import json
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ctxlab.core.budget import Budget, Section
from ctxlab.core.errors import ContextOverflow
from ctxlab.fitting.pipeline import NO_EXTRAS, Extras, build, untrimmed
from ctxlab.fitting.result import Fitted
from ctxlab.formats.scenario import Scenario
from ctxlab.policies import POLICIES
from ctxlab.tokens import split
from ctxlab.tokens.counted import CountedConversation

#: `spans` lists this many runs of numbers, and then an ellipsis.
MOST_SPANS = 12


@dataclass(frozen=True)
class Overflow:
    """A chat measured against a budget that it may not fit."""

    chat: CountedConversation
    budget: Budget
    extras: Extras = NO_EXTRAS

    @cached_property
    def whole(self) -> Fitted:
        """The request with nothing dropped."""
        return untrimmed(self.chat, self.extras)

    @cached_property
    def trimmed(self) -> Fitted | ContextOverflow:
        """The request under a sliding window, or the error if even the pinned messages do not fit."""
        try:
            return build(self.chat, self.budget, POLICIES["sliding"], self.extras)
        except ContextOverflow as overflow:
            return overflow

    @property
    def over(self) -> int:
        """Tokens past the input budget that the application set itself."""
        return max(self.whole.tokens - self.budget.input, 0)

    @property
    def rejected_by(self) -> int:
        """Tokens past the provider's limit, if everything is sent and `max_tokens` is the whole reply reserve."""
        return max(self.whole.tokens + self.budget.reserved - self.budget.window, 0)

    @property
    def reply_room(self) -> int:
        """Tokens left for the reply, if everything is sent and `max_tokens` is lowered to fit."""
        left = self.budget.window - self.whole.tokens
        if left < 0:
            return 0
        if self.budget.shared:
            return min(left, self.budget.reply)
        return self.budget.reply

    @property
    def is_trimmed(self) -> bool:
        """Whether trimming leaves anything out. A section's cap can do so even when the whole request fits."""
        return isinstance(self.trimmed, ContextOverflow) or self.trimmed.tokens < self.whole.tokens

    def sections_split(self) -> tuple[dict[str, int], dict[str, int]]:
        """The whole request's tokens by section: those within the input budget, and those past it."""
        inside, outside = {}, {}
        room = max(self.budget.input, 0)
        for section, tokens in self.whole.sections.items():
            inside[section.value] = min(tokens, room)
            outside[section.value] = tokens - min(tokens, room)
            room -= inside[section.value]
        return inside, outside


def overflow_at(scenario: Scenario, budget: Budget, message: int) -> Overflow:
    """The call made at one message. The scenario's evidence and reminder belong to its last message only.

    >>> from ctxlab.formats.scenario import builtin
    >>> [bool(overflow_at(builtin("billing"), Budget(9000, 800), message).over) for message in (39, 40)]
    [False, True]
    """
    if message < scenario.chat.length:
        return Overflow(scenario.chat.upto(message), budget)
    return Overflow(scenario.chat, budget, Extras(evidence=scenario.evidence, reminder=scenario.reminder))


def first_over(chat: CountedConversation, budget: Budget) -> int | None:
    """The number of the message that takes the chat past the input budget, or None if it all fits."""
    numbers = range(1, chat.length + 1)
    fitting = bisect_left(numbers, True, key=lambda number: chat.upto(number).tokens > budget.input)
    return numbers[fitting] if fitting < len(numbers) else None


def dropped_numbers(fitted: Fitted) -> list[int]:
    """The numbers of the messages that are not in the prompt."""
    sent = {part.number for part in fitted.parts}
    return [number for number in range(1, fitted.chat.length + 1) if number not in sent]


class Output(NamedTuple):
    """What one call writes before it finishes or reaches `max_tokens`."""

    reasoning: int
    visible: int
    text: str
    #: The tokens of the answer for which no room was left.
    unwritten: int

    @property
    def is_cut(self) -> bool:
        return self.unwritten > 0

    @property
    def billed(self) -> int:
        return self.reasoning + self.visible


def output_within(max_tokens: int, *, answer: str, reasoning: int = 0) -> Output:
    """Hidden reasoning is written first, and the answer gets what it leaves of `max_tokens`.

    >>> output_within(10, answer="It is on its way.", reasoning=8)
    Output(reasoning=8, visible=2, text='It is', unwritten=4)
    """
    spent = min(reasoning, max_tokens)
    visible = 0
    text = ""
    pieces = split(answer)
    for piece in pieces:
        if spent + visible + len(piece.ids) > max_tokens:
            break
        visible += len(piece.ids)
        text += piece.text
    whole = sum(len(piece.ids) for piece in pieces)
    return Output(spent, visible, text, unwritten=whole - visible)


def cut_reply(reply: object, room: int) -> tuple[str, bool]:
    """A JSON reply stopped after `room` tokens, and whether it still parses.

    >>> cut_reply({"refund": True}, room=100)
    ('{\\n "refund": true\\n}', True)
    >>> cut_reply({"refund": True}, room=3)[1]
    False
    """
    output = output_within(room, answer=json.dumps(reply, indent=1))
    return output.text, not output.is_cut


class Tier(NamedTuple):
    """Content that has the same priority when room runs out."""

    #: "pinned", "recent", "evidence" or "older".
    name: str
    tokens: int
    kept: list[str]
    #: Each as "what: why".
    dropped: list[str]


def priorities(fitted: Fitted, recent: int) -> list[Tier]:
    """What the prompt kept and dropped in each tier, from the highest priority to the lowest.

    The last `recent` messages rank above retrieved evidence, and older ones rank below it.

    >>> from ctxlab import fit
    >>> priorities(fit([{"role": "user", "content": "hi"}], window=100, reply=0), recent=6)[0].kept
    ['message 1']
    """
    pinned_numbers: set[int] = set()
    for block in fitted.pinned:
        pinned_numbers.update(block.numbers)
    numbers = [fate.number for fate in fitted.fates if not fate.is_system]
    recent_numbers = set(sorted(numbers, reverse=True)[:recent]) - pinned_numbers
    older_numbers = set(numbers) - recent_numbers - pinned_numbers
    return [
        _pinned_tier(fitted, pinned_numbers),
        _message_tier("recent", fitted, recent_numbers),
        _evidence_tier(fitted),
        _message_tier("older", fitted, older_numbers),
    ]


def _message_tier(name: str, fitted: Fitted, numbers: set[int]) -> Tier:
    parts = [part for part in fitted.parts if part.number in numbers]
    sent_numbers = {part.number for part in parts}
    kept_numbers = []
    dropped_by_reason = defaultdict(list)
    for fate in fitted.fates:
        if fate.is_system or fate.number not in numbers:
            continue
        if fate.number in sent_numbers:
            kept_numbers.append(fate.number)
        else:
            dropped_by_reason[fate.why].append(fate.number)

    kept = [spans(kept_numbers)] if kept_numbers else []
    dropped = [f"{spans(group)}: {reason}" for reason, group in dropped_by_reason.items()]
    return Tier(name, tokens=sum(part.tokens for part in parts), kept=kept, dropped=dropped)


def _pinned_tier(fitted: Fitted, numbers: set[int]) -> Tier:
    """The pinned messages, with the system prompt, the tools and the notes, which have no message number."""
    messages = _message_tier("pinned", fitted, numbers)
    tokens = messages.tokens + fitted.schemas + fitted.chat.counter.start
    labels = []
    for part in fitted.parts:
        if part.number is None and part.section != Section.EVIDENCE:
            tokens += part.tokens
            labels.append(part.label)
    return messages._replace(tokens=tokens, kept=labels + messages.kept)


def _evidence_tier(fitted: Fitted) -> Tier:
    parts = [part for part in fitted.parts if part.section == Section.EVIDENCE]
    return Tier(
        "evidence",
        tokens=sum(part.tokens for part in parts),
        kept=[part.label for part in parts],
        dropped=[f"{source}: {reason}" for source, reason in fitted.dropped_evidence.items()],
    )


def spans(numbers: list[int]) -> str:
    """Name some messages briefly. An empty list gives an empty string.

    >>> spans([1, 2, 3, 4, 7]), spans([7])
    ('messages 1–4, 7', 'message 7')
    """
    if not numbers:
        return ""
    runs = _consecutive_runs(numbers)
    names = []
    for run in runs[:MOST_SPANS]:
        if len(run) == 1:
            names.append(str(run[0]))
        else:
            names.append(f"{run[0]}–{run[-1]}")
    if len(runs) > MOST_SPANS:
        names.append("…")
    noun = "message" if len(numbers) == 1 else "messages"
    return f"{noun} {', '.join(names)}"


def _consecutive_runs(integers: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for integer in integers:
        if runs and integer == runs[-1][-1] + 1:
            runs[-1].append(integer)
        else:
            runs.append([integer])
    return runs
