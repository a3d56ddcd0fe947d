"""Signed thinking, which some models refuse if anything before it differs from the prompt that it answered.

An earlier prompt follows from the chat as it then stood and the same options, so it can be made again and compared.
A block also records the one before it. So what is kept is the thinking of the latest run of calls in which the prompt
only grew, and what has once been taken out never comes back.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ctxlab.core.conversation import Message, Sent
from ctxlab.core.errors import CtxlabError
from ctxlab.core.unconverted import UNCONVERTED, has_reasoning, unconverted_in
from ctxlab.fitting.pipeline import Extras
from ctxlab.fitting.result import Fitted
from ctxlab.policies.contract import Care
from ctxlab.tokens.blocks import Block, tokens_of
from ctxlab.tokens.counted import CountedConversation

Rebuild = Callable[[CountedConversation], Fitted]


@dataclass(frozen=True)
class _Call:
    """What one fit proved, so that the next need not go through all the calls before it again."""

    #: The chat's last block, which alone may have changed since without the workspace being renewed.
    last_messages: list[Message]
    answer_index: int
    prompt: list[Sent]
    first_valid: int


def with_valid_thinking(fitted: Fitted, rebuild: Rebuild, care: Care, extras: Extras) -> Fitted:
    """`rebuild` makes the prompt for the chat as it stood at an earlier call."""
    # Evidence and state differ from call to call, and so does the message that a negative index pins.
    varies = extras.evidence or extras.state.strip() or any(index < 0 for index in extras.pin)
    chat = fitted.chat
    first_valid = chat.blocks[-1].end
    if fitted.turns == chat.blocks:
        first_valid = 0
    elif care.repeatable and not varies:
        latest: list[_Call] = chat.workspace.keep((_Call, extras.reminder, extras.pin), list)
        first_valid = _first_valid(fitted, rebuild, known=latest[0] if latest else None)
        latest[:] = [_Call(list(chat.blocks[-1].messages), chat.blocks[-1].end, fitted.sent, first_valid)]
    if chat.compacted and chat.systems and not care.pins_system:
        # The call that ended in the compaction may have had no system prompt.
        first_valid = max(first_valid, chat.blocks[chat.compacted - 1].index + 1)
    return _without_thinking_before(first_valid, fitted) if first_valid else fitted


def _without_thinking_before(first_valid: int, fitted: Fitted) -> Fitted:
    stripped = {}
    for block in fitted.blocks:
        count = min(first_valid - block.index, len(block.messages))
        if count > 0 and any(map(has_reasoning, block.messages[:count])):
            stripped[block] = block.memo(partial(_without_thinking, count=count), key=(_without_thinking, count))
    turns = [stripped.get(turn, turn) for turn in fitted.turns]
    return replace(
        fitted,
        blocks=[stripped.get(block, block) for block in fitted.blocks],
        turns=turns,
        turn_tokens=tokens_of(turns),
        with_thinking={block.index: block for block in stripped},
    )


def _first_valid(fitted: Fitted, rebuild: Rebuild, *, known: _Call | None) -> int:
    """The index of the message from which on each answer follows exactly the prompt that it answered."""
    chat, prompt = fitted.chat, fitted.sent
    first_valid = chat.blocks[-1].end
    next_answer = len(chat.blocks)
    for place in reversed(range(len(prompt))):
        index, message, _ = prompt[place]
        if index is None or message["role"] != "assistant":
            continue
        block = chat.blocks[chat.position_of_index(index)]
        offset = index - block.index
        earlier = chat.upto(block.numbers[offset] - 1)
        skips_an_answer = any(later.role == "assistant" for later in chat.blocks[block.position + 1 : next_answer])
        if not earlier.blocks or skips_an_answer or message != block.messages[offset]:
            break
        if known and (known.answer_index, known.last_messages) == (index, earlier.blocks[-1].messages):
            return known.first_valid if known.prompt == prompt[:place] else first_valid
        try:
            if rebuild(earlier).sent != prompt[:place]:
                break
        except CtxlabError:
            break
        first_valid, next_answer = index, block.position
    return first_valid


def _without_thinking(block: Block, *, count: int) -> Block:
    """The block with no thinking in its first `count` messages."""
    messages = list(block.messages)
    for offset, message in enumerate(messages[:count]):
        if has_reasoning(message):
            others = [item for item in unconverted_in(message) if item.kind != "reasoning"]
            messages[offset] = {**message, UNCONVERTED: others}
    return block.rewritten(messages)
