"""Choosing which retrieved passages go into the prompt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ctxlab.core.budget import Budget, Section
from ctxlab.core.notes import Evidence
from ctxlab.policies.contract import newest
from ctxlab.tokens.blocks import Added, Block, tokens_of
from ctxlab.tokens.counted import CountedConversation

#: This many of the latest messages outrank the evidence.
RECENT = 6


@dataclass
class ChosenEvidence:
    passages: list[Evidence] = field(default_factory=list)
    added: list[Added] = field(default_factory=list)
    #: Why each other passage is not in the prompt, by its source.
    dropped: dict[str, str] = field(default_factory=dict)


def choose_evidence(
    chat: CountedConversation, ranked: Sequence[Evidence], history: list[Block], *, free: int, budget: Budget
) -> ChosenEvidence:
    """The passages that fit beside the latest messages, best first."""
    chosen = ChosenEvidence()
    if not ranked:
        return chosen
    recent = [block for block in history[-RECENT:] if block.last_number > chat.length - RECENT]
    free -= min(tokens_of(newest(recent, free)), budget.caps.get(Section.HISTORY, free))
    cap = budget.caps.get(Section.EVIDENCE, free)
    for passage, label in zip(ranked, _labels(ranked), strict=True):
        added = Added(passage.message, chat.counter, section=Section.EVIDENCE, label=label)
        if added.tokens > free:
            chosen.dropped[label] = "it is larger than the room left after the latest messages and better evidence"
        elif added.tokens > cap:
            chosen.dropped[label] = "it would take the evidence section past its cap"
        else:
            chosen.passages.append(passage)
            chosen.added.append(added)
            free -= added.tokens
            cap -= added.tokens
    return chosen


def _labels(ranked: Sequence[Evidence]) -> list[str]:
    """Each passage's source. The second passage from one source is "KB-1 (2)", so that each can be reported."""
    labels: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for passage in ranked:
        label = passage.source
        while label in labels:
            copies[passage.source] += 1
            label = f"{passage.source} ({copies[passage.source] + 1})"
        labels[label] = None
    return list(labels)
