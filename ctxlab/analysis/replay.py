"""A chat played again, call by call."""

from collections.abc import Iterator
from dataclasses import dataclass

from ctxlab.core.budget import Budget
from ctxlab.fitting.pipeline import attempt
from ctxlab.fitting.result import Fitted
from ctxlab.policies import Policy
from ctxlab.tokens.blocks import Block
from ctxlab.tokens.counted import CountedConversation


@dataclass(frozen=True)
class Call:
    """One request to the model."""

    #: The number of the last message before it.
    after: int
    #: None where even what is pinned does not fit.
    fitted: Fitted | None
    #: What the model answered; None for a last call that the chat has no answer to.
    answer: Block | None


def call_points(chat: CountedConversation) -> list[int]:
    """How many blocks the chat had at each call: before every answer, and at the end if one is due."""
    points = [at for at, block in enumerate(chat.blocks) if at and block.role == "assistant"]
    if chat.blocks and (chat.blocks[-1].role != "assistant" or len(chat.blocks[-1].messages) > 1):
        points.append(len(chat.blocks))
    return points


def replay(chat: CountedConversation, budget: Budget, policy: Policy) -> Iterator[Call]:
    """Every call of the chat under one policy. Each message is counted once in all."""
    for blocks in call_points(chat):
        so_far = chat.first(blocks)
        fitted = attempt(so_far, budget, policy)
        yield Call(so_far.length, fitted, chat.blocks[blocks] if blocks < len(chat.blocks) else None)
