"""What to do when a provider rejects a prompt that our count said would fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ctxlab.core.budget import Budget
from ctxlab.fitting.pipeline import NO_EXTRAS, Extras, build
from ctxlab.fitting.result import Fitted
from ctxlab.models.contract import Model, PromptTooLong, Reply
from ctxlab.policies import Choice, Policy, Room, Summarise
from ctxlab.policies.contract import Care, care_of
from ctxlab.tokens.blocks import Block
from ctxlab.tokens.counted import CountedConversation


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
    steps: tuple[str, ...] = ()
    for fitted, steps in _shrinking_prompts(chat, budget, policy, extras):
        try:
            reply = model(fitted.converted(), budget.reply)
        except PromptTooLong:
            continue
        return Answered(reply=reply, fitted=fitted, steps=steps)

    problem = "The provider still finds the prompt too long"
    if steps:
        problem += " after ctxlab " + " and ".join(steps)
    raise PromptTooLong(f"{problem}. Ask a narrower question.")


def _shrinking_prompts(
    chat: CountedConversation, budget: Budget, policy: Policy, extras: Extras
) -> Iterator[tuple[Fitted, tuple[str, ...]]]:
    """The prompts to try in turn, each with all the steps that were taken to make it."""
    steps: list[str] = []
    fitted = build(chat, budget, policy, extras)
    yield fitted, tuple(steps)

    # The budget and the care stay as they were, so whatever was pinned and all better evidence still fit.
    care = care_of(policy)

    # Evidence goes first, from the lowest-ranked passage up. The best passage always stays.
    evidence = list(fitted.evidence)
    while len(evidence) > 1:
        dropped = evidence.pop()
        # The history must not grow into the space that the passage leaves.
        limited = _Limited(policy, tokens=fitted.chosen_tokens, care=care)
        fitted = build(chat, budget, limited, replace(extras, evidence=tuple(evidence)))
        steps.append(f"dropped the lowest-ranked evidence, {dropped.source}")
        yield fitted, tuple(steps)

    # Then the history is summarised into a third of the room that it took.
    if fitted.chosen_tokens:
        limited = _Limited(Summarise(), tokens=fitted.chosen_tokens // 3, care=care)
        fitted = build(chat, budget, limited, replace(extras, evidence=tuple(evidence)))
        steps.append("summarised older history")
        yield fitted, tuple(steps)


@dataclass(frozen=True)
class _Limited:
    """A policy that may choose no more than so many tokens, however many are free."""

    policy: Policy
    tokens: int
    care: Care

    def __call__(self, history: Sequence[Block], question: str, room: Room) -> Choice:
        return self.policy(history, question, room.shrunk_to(min(room.free, self.tokens)))
