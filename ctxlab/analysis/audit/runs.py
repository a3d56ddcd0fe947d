"""The whole log replayed under one policy: which facts each call would have held, and what the calls would cost."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ctxlab.analysis.audit.verdicts import Audit, FactState, Verdict
from ctxlab.analysis.calls import LoggedCall
from ctxlab.analysis.cost.bill import Bill, Meter
from ctxlab.analysis.replay import replay
from ctxlab.core.budget import UNBOUNDED
from ctxlab.policies import policy_for

#: The name under which the log is replayed with nothing dropped.
NO_TRIMMING = "no trimming"


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    policy: str
    #: By the number of each call, in order: the state of each fact.
    states: dict[int, list[FactState]]
    #: By the index of each fact that was missing when a call needed it: the number of the first such call.
    misses: dict[int, int]
    #: The indexes of the facts that every call that needed them had.
    kept: list[int]
    bill: Bill


def run_of(audit: Audit, policy: str, *, progress: Callable[[float], None] | None = None) -> Run:
    """Replay the log under a policy, or under NO_TRIMMING. `progress` is told what share of the calls is done."""
    if policy == NO_TRIMMING:
        calls = replay(audit.log, UNBOUNDED, policy_for("sliding"))
    else:
        calls = replay(audit.log, audit.budget, policy_for(policy))
    meter = Meter(audit.pricing)
    charges = []
    states = {}
    for call in calls:
        charges.append(meter.charge(call))
        states[call.logged.number] = audit.states(call.logged, call.fitted)
        if progress:
            progress(len(states) / len(audit.log.calls))

    misses = {}
    kept = []
    for index, needed_by in enumerate(audit.needed_by):
        numbers = [needed_by] if needed_by else list(states)
        when_needed = [states[number][index] for number in numbers]
        if FactState.LOST in when_needed:
            misses[index] = numbers[when_needed.index(FactState.LOST)]
        elif FactState.KEPT in when_needed and FactState.NO_FIT not in when_needed:
            kept.append(index)
    return Run(policy=policy, states=states, misses=misses, kept=kept, bill=Bill(charges))


def with_departures(audit: Audit, run: Run, call: LoggedCall, verdicts: list[Verdict]) -> list[Verdict]:
    """The verdicts of one call, where each lost fact also says since when it has been missing."""
    dated = []
    for index, verdict in enumerate(verdicts):
        if verdict.state == FactState.LOST:
            since = call.number
            while since > 1 and run.states[since - 1][index] in (FactState.LOST, FactState.NO_FIT):
                since -= 1
            verdict = replace(verdict, lost_since=since, left_at=audit.log.call(since).after)
        dated.append(verdict)
    return dated
