"""Keeping verdicts true when someone edits a chat, its facts or its summary."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from ctxlab.analysis.tracking import carrier, is_said, mentions
from ctxlab.core.conversation import text_of
from ctxlab.core.errors import CtxlabError
from ctxlab.core.facts import Fact, fold
from ctxlab.fitting.result import Fitted
from ctxlab.formats.scenario import Scenario
from ctxlab.policies.quoting.words import NUMBER_IN_WORDS

_CURRENCIES = "£$€"
#: A word, an id or a number, or else one mark of punctuation.
_PIECE = re.compile(rf"[{_CURRENCIES}]?\w+(?:[-.,']\w+)*|\S")
#: Anything with a digit in it, or a number in words.
_VALUE = re.compile(rf"(?:[{_CURRENCIES}]|\b[a-z]+-?)?\d+(?:[-.,]\d+)*|\b{NUMBER_IN_WORDS}", re.IGNORECASE)


class FactCheck(NamedTuple):
    kept: list[Fact]
    lost: list[Fact]
    #: Facts that the chat never says. No policy can keep or lose them.
    unsaid: list[Fact]
    #: Numbers and ids in a written summary that the chat does not bear out.
    unsupported: list[str]


def check_facts(fitted: Fitted, facts: Sequence[Fact], *, summary: str | None = None) -> FactCheck:
    """What a prompt holds of the chat's facts. Pass `summary` if the policy was given a written one.

    >>> from ctxlab import fit
    >>> from ctxlab.policies import Summarise
    >>> from ctxlab.formats.scenario import builtin
    >>> refund, summary = builtin("refund"), "Paid £60 for A-1002."
    >>> fitted = fit(refund.conversation, window=100, reply=20, model="words", policy=Summarise(summary))
    >>> check_facts(fitted, refund.facts, summary=summary).unsupported
    ['£60']
    """
    found = FactCheck(kept=[], lost=[], unsaid=[], unsupported=[])
    for fact in facts:
        if not is_said(fact, fitted.chat.blocks):
            found.unsaid.append(fact)
        elif carrier(fact, fitted):
            found.kept.append(fact)
        else:
            found.lost.append(fact)
    if summary is None:
        return found
    sent = " ".join(text_of(part.message) for part in fitted.added)
    for value in dict.fromkeys(_VALUE.findall(sent)):
        if not _is_borne_out(value, fitted, facts=found.kept + found.lost):
            found.unsupported.append(value)
    return found


def _is_borne_out(value: str, fitted: Fitted, *, facts: Sequence[Fact]) -> bool:
    """Whether the chat has the value, or it is part of another spelling of a fact that the chat has."""
    as_fact = Fact(value, (value,))
    for fact in facts:
        if _is_in_another_currency(value, fact):
            continue
        if fact.within(fold(value)) or any(as_fact.within(fold(spelling)) for spelling in fact.spellings):
            return True
    return is_said(as_fact, fitted.chat.blocks)


def _is_in_another_currency(value: str, fact: Fact) -> bool:
    currencies = {spelling[0] for spelling in fact.spellings if spelling[0] in _CURRENCIES}
    return bool(currencies) and value[0] in _CURRENCIES and value[0] not in currencies


def followed(fact: Fact, *, before: str, after: str) -> Fact:
    """The fact as an edited text words it. If it is still there, or was deleted outright, it stays as it is.

    >>> rule = Fact("rule", ("promise a refund",))
    >>> followed(rule, before="Never promise a refund.", after="Never promise any refund.").spellings
    ('promise any refund',)
    """
    if fact.within(fold(after)):
        return fact
    old_pieces = [piece.casefold() for piece in _PIECE.findall(before)]
    new_matches = list(_PIECE.finditer(after))
    new_pieces = [match[0].casefold() for match in new_matches]
    place = _place_of(fact, old_pieces)
    now_at: list[int] = []
    matcher = SequenceMatcher(a=old_pieces, b=new_pieces, autojunk=False)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        overlap = range(max(old_start, place.start), min(old_end, place.stop))
        if change == "equal":
            now_at += [index - old_start + new_start for index in overlap]
        elif overlap:
            now_at += range(new_start, new_end)
    if not now_at:
        return fact
    wording = after[new_matches[now_at[0]].start() : new_matches[now_at[-1]].end()]
    # What runs over several lines, or has no word in it, is no rewording of one fact.
    if "\n" in wording or not any(character.isalnum() for character in wording):
        return fact
    return replace(fact, spellings=(wording,))


def _place_of(fact: Fact, pieces: list[str]) -> range:
    for spelling in fact.spellings:
        wanted = _PIECE.findall(spelling.casefold())
        for start in range(len(pieces)):
            if pieces[start : start + len(wanted)] == wanted:
                return range(start, start + len(wanted))
    return range(0)


def with_fact_at(scenario: Scenario, fact: Fact, number: int) -> Scenario:
    """The scenario, with the first message that says the fact swapped with message `number`.

    >>> from ctxlab.formats.scenario import builtin
    >>> amount = builtin("refund").facts[1]
    >>> mentions(amount, with_fact_at(builtin("refund"), amount, 7).chat.blocks)[0].number
    7
    """
    holders = [entry for entry in mentions(fact, scenario.chat.blocks) if entry.number]
    targets = [entry for entry in scenario.chat.entries if entry.number == number]
    if not holders:
        raise CtxlabError(f"No message says the fact {fact.name!r:.60}, so it cannot be moved.")
    if not targets:
        raise CtxlabError(f"The chat has no message {number}, so the fact cannot be moved there.")
    source, target = holders[0], targets[0]
    messages = list(scenario.conversation.messages)
    messages[source.position] = target.message
    messages[target.position] = source.message
    return replace(scenario, conversation=replace(scenario.conversation, messages=messages))
