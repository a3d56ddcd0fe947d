"""The work behind the "Your chat" page. Each function runs in a worker, and gives back something small.

Between jobs the server holds a chat only as compressed bytes, which it has no need to open.
"""

import json
import pickle
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ctxlab.analysis.audit.compare import Comparison, to_csv
from ctxlab.analysis.audit.handover import call_as_scenario
from ctxlab.analysis.audit.happened import happened
from ctxlab.analysis.audit.verdicts import Audit
from ctxlab.analysis.audit.what_if import USUAL_POLICIES, WhatIf, audit_of, opening_budget, too_short, what_if
from ctxlab.analysis.calls import Log
from ctxlab.analysis.cost.bill import Pricing
from ctxlab.analysis.opening import with_opening_budget
from ctxlab.core.budget import Budget
from ctxlab.core.conversation import readable
from ctxlab.core.errors import CtxlabError
from ctxlab.course.pictures import markup
from ctxlab.fitting.api import budget_for
from ctxlab.formats import PAGE_LIMIT, read_scenarios
from ctxlab.formats.scenario import Scenario
from ctxlab.policies import POLICIES
from ctxlab.risks.redaction import redact
from ctxlab.tokens.vocabulary import well_formed
from ctxlab.ui import pool
from ctxlab.ui.views import recorded
from ctxlab.ui.views import what_if as view

#: The page's limits on one conversation, which come to about a million tokens. The command has none.
MOST_CHARACTERS = 4_000_000
MOST_MESSAGES = 20_000
#: The lessons draw in the server's own process, so they take only a call of this size.
MOST_CHARACTERS_IN_LESSONS = 800_000
MOST_MESSAGES_IN_LESSONS = 2000
_TITLE_CHARACTERS = 60
#: No job on a file of up to this size takes long.
_SMALL_BYTES = 200_000


@dataclass(frozen=True, eq=False)
class Packed:
    """A chat, ready to be sent to a worker."""

    data: bytes = field(repr=False)
    title: str
    messages: int
    #: In bytes, before compression.
    size: int

    @classmethod
    def of(cls, scenario: Scenario) -> "Packed":
        pickled = pickle.dumps(scenario)
        conversation = scenario.conversation
        title = well_formed(redact(conversation.title).text[:_TITLE_CHARACTERS])
        return cls(zlib.compress(pickled, level=1), title, messages=len(conversation.messages), size=len(pickled))

    def unpacked(self) -> Scenario:
        """Only `of` makes these bytes, so unpickling runs nothing of a visitor's."""
        scenario: Scenario = pickle.loads(zlib.decompress(self.data))
        return scenario


def read(data: bytes, speakers: Mapping[str, str]) -> list[Packed]:
    """Every chat in a file."""
    scenarios = read_scenarios(data, PAGE_LIMIT, speakers=speakers)
    if len(scenarios) == 1:
        # A chat that cannot be audited is refused now, before it takes the place of one that can.
        _checked_log(scenarios[0])
    chats = []
    for done, scenario in enumerate(scenarios):
        pool.report(done / len(scenarios))
        chats.append(Packed.of(scenario))
    return chats


@dataclass(frozen=True, eq=False)
class Opened:
    """What happened in a chat, as it is drawn, and what the page's controls start from."""

    chat: Packed
    calls: int
    budget: Budget
    run_picture: str
    findings: str
    how_full: str


def opened(chat: Packed) -> Opened:
    log = _checked_log(chat.unpacked())
    run = happened(log)
    return Opened(
        chat=chat,
        calls=len(log.calls),
        budget=opening_budget(log),
        run_picture=recorded.run_picture(log, run),
        findings=recorded.findings(log, run),
        how_full=recorded.how_full(run),
    )


def _checked_log(scenario: Scenario) -> Log:
    if _is_larger(scenario, messages=MOST_MESSAGES, characters=MOST_CHARACTERS):
        raise CtxlabError(
            f"This page takes a conversation of up to {MOST_MESSAGES:,} messages and {MOST_CHARACTERS:,} characters. "
            "For a larger one, use the command: ctxlab compare."
        )
    return Log.of(scenario)


def _is_larger(scenario: Scenario, *, messages: int, characters: int) -> bool:
    own = scenario.conversation.messages
    return len(own) > messages or sum(len(readable(message)) for message in own) > characters


@dataclass(frozen=True, kw_only=True)
class Question:
    """A chat, and all that the visitor has chosen for it but the policy and the call."""

    chat: Packed
    budget: Budget
    #: True until the visitor changes the budget.
    is_opening_budget: bool = False
    #: Empty for the chat's own.
    model: str = ""
    may_download: bool = False
    added: tuple[str, ...] = ()

    def audit(self) -> Audit:
        scenario = self.chat.unpacked()
        pricing = None
        if self.model:
            scenario = replace(scenario, model=self.model, may_download=self.may_download)
            pricing = Pricing.of(self.model)
        budget = budget_for(scenario.chat.counter, self.budget, default_margin=False)
        return audit_of(Log.of(scenario), budget, added=self.added, pricing=pricing)


def is_small(subject: object) -> bool:
    """Whether a job on this file, chat or question belongs in the queue for small files."""
    if isinstance(subject, Question):
        subject = subject.chat
    if isinstance(subject, Packed):
        return subject.size <= _SMALL_BYTES
    return isinstance(subject, bytes) and len(subject) <= _SMALL_BYTES


class Compared(NamedTuple):
    table: str
    is_too_short: bool
    advised: str | None


def compared(question: Question, has_every_policy: bool) -> Compared:
    found = _replayed(question, policies=list(POLICIES) if has_every_policy else USUAL_POLICIES)
    return Compared(view.policies(found), is_too_short=bool(found.too_short), advised=found.policy)


def _replayed(question: Question, *, policies: Sequence[str]) -> WhatIf:
    audit = question.audit()
    # Given no budget, the what-if says how it chose the one that it opens on.
    budget = None if question.is_opening_budget and not question.model else audit.budget
    return what_if(
        audit.log, budget, policies=policies, added=question.added, pricing=audit.pricing, progress=pool.report
    )


class OneCall(NamedTuple):
    picture: str
    fates: str
    fits: bool


def one_call(question: Question, policy: str, number: int) -> OneCall:
    audit = question.audit()
    call = audit.log.call(number)
    try:
        fitted = audit.fitted(call, policy)
    except CtxlabError as error:
        return OneCall(markup.alert(str(error)), fates="", fits=False)
    fates = view.fates(audit, call, audit.verdicts(call, fitted))
    return OneCall(view.call_picture(call, fitted, policy=policy), fates, fits=True)


def report_file(question: Question) -> str:
    run = happened(Log.of(question.chat.unpacked()))
    found = _replayed(question, policies=list(POLICIES))
    return json.dumps({"happened": run.to_dict(), "what_if": found.to_dict()}, indent=1)


def prompt_file(question: Question, policy: str, number: int) -> str:
    audit = question.audit()
    return json.dumps(audit.fitted(audit.log.call(number), policy).to_request(), indent=1)


def comparison_file(question: Question, number: int) -> bytes:
    audit = question.audit()
    comparisons = [Comparison.of(audit, name, call_number=number) for name in POLICIES]
    return to_csv(comparisons, audit).encode("utf-8-sig", "replace")


def scenario_file(question: Question, number: int) -> str:
    audit = question.audit()
    return call_as_scenario(audit, audit.log.call(number), with_task=False).to_json()


def for_lessons(question: Question, number: int) -> Packed:
    audit = question.audit()
    one = call_as_scenario(audit, audit.log.call(number), with_task=True)
    if _is_larger(one, messages=MOST_MESSAGES_IN_LESSONS, characters=MOST_CHARACTERS_IN_LESSONS):
        raise CtxlabError(
            f"The lessons take a call of up to {MOST_MESSAGES_IN_LESSONS:,} messages and "
            f"{MOST_CHARACTERS_IN_LESSONS:,} characters. Pick an earlier call on the “Your chat” page."
        )
    if question.is_opening_budget and too_short(audit.log):
        # A quarter of a short chat may not hold even its last message, which would leave the lessons nothing to show.
        one = with_opening_budget(replace(one, stored=False))
    return Packed.of(one)
