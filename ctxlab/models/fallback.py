"""What to do when a provider rejects a prompt that our count said would fit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ctxlab.core.budget import Budget
from ctxlab.fitting.pipeline import NO_EXTRAS, Extras, build
from ctxlab.fitting.result import Fitted
from ctxlab.models.contract import Model, PromptTooLong, Reply
from ctxlab.policies import Choice, Policy, Room, Summarise
from ctxlab.policies.contract import Care, care_of
from ctxlab.tokens.blocks import Block
from ctxlab.tokens.counted import CountedConversation

_SUMMARISED = "summarised older history"


@dataclass(frozen=True)
class Answered:
    """A reply, and what it took to get the prompt accepted."""

    reply: Reply
    #: The prompt that the provider accepted.
    fitted: Fitted
    #: What was given up to get there, in order. Empty if the first prompt was accepted.
    steps: tuple[str, ...]


def ask(
    model: Model, chat: CountedConversation, budget: Budget, policy: Policy, extras: Extras = NO_EXTRAS
) -> Answered:
    """Send the fitted prompt. For as long as the provider says that it is too long, send a smaller one.

    After one refusal, the result's `steps` might be `("dropped the lowest-ranked evidence, KB-118",)`.
    """
    fitted = build(chat, budget, policy, extras)
    evidence = list(fitted.evidence)
    # The budget and the care stay as they were, so whatever was pinned and all better evidence still fit.
    care = care_of(policy)
    steps: list[str] = []
    while True:
        with suppress(PromptTooLong):
            reply = model(fitted.converted(), budget.reply)
            return Answered(reply=reply, fitted=fitted, steps=tuple(steps))

        if len(evidence) > 1:
            # Evidence goes first, from the lowest-ranked passage up. The best passage always stays.
            dropped = evidence.pop()
            steps.append(f"dropped the lowest-ranked evidence, {dropped.source}")
            # The history must not grow into the space that the passage leaves.
            limited = _Limited(policy, tokens=fitted.chosen_tokens, care=care)
        elif fitted.chosen_tokens and _SUMMARISED not in steps:
            # Then the history is summarised into a third of the room that it took.
            steps.append(_SUMMARISED)
            limited = _Limited(Summarise(), tokens=fitted.chosen_tokens // 3, care=care)
        else:
            break
        fitted = build(chat, budget, limited, replace(extras, evidence=tuple(evidence)))

    problem = "The provider still finds the prompt too long"
    if steps:
        problem += " after ctxlab " + " and ".join(steps)
    raise PromptTooLong(f"{problem}. Ask a narrower question.")


@dataclass(frozen=True)
class _Limited:
    """A policy that may choose no more than so many tokens, however many are free."""

    policy: Policy
    tokens: int
    care: Care

    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        return self.policy(history, question, room.shrunk_to(min(room.free, self.tokens)))
