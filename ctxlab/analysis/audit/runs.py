"""The whole log replayed under one policy: what each call would have held, and what they would have cost."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ctxlab.analysis.audit.calls import LoggedCall
from ctxlab.analysis.audit.verdicts import Audit, Departure, State, Verdict
from ctxlab.analysis.cost.bill import bill
from ctxlab.analysis.replay import Call
from ctxlab.fitting.pipeline import untrimmed
from ctxlab.providers.caching import cache_rule_for
from ctxlab.providers.prices import Price, dollars, price_or_teaching

#: The name under which the log is replayed with nothing dropped.
NO_TRIMMING = "no trimming"

#: A fit takes time in step with the chat's size, so replaying every call would take its square. This many blocks are
#: fitted in all, where so many tokens count as one more block.
_MOST_BLOCKS_FITTED = 1_200_000
_TOKENS_A_BLOCK = 100
_MOST_CALLS = 500
#: A longer log is replayed in this many stretches of neighbouring calls, since a call's cost depends on the one before.
_STRETCHES = 10


class Miss(NamedTuple):
    """A fact that a policy had dropped when a call needed it."""

    #: The fact's index.
    fact: int
    #: The number of the first such call.
    call: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    policy: str
    #: By the number of each call that was replayed, in order: the state of each fact.
    states: dict[int, list[State]]
    misses: list[Miss]
    #: The numbers of the replayed calls that do not fit.
    overflows: list[int]
    #: Dollars for the whole log, with the prompt cache, and the share of the input that was read from it.
    cost: float
    hit_rate: float
    #: False if only some calls were replayed, and the cost is scaled up from theirs.
    is_whole: bool

    @property
    def shown_cost(self) -> str:
        """A bill that left out the calls that do not fit would look cheap, so none is given."""
        if self.overflows:
            return "–"
        return dollars(self.cost) if self.is_whole else f"about {dollars(self.cost)}"

    @property
    def shown_hit_rate(self) -> str:
        """Rounded down, since the first call is never cached and 100% would say that it was."""
        return f"{int(self.hit_rate * 100)}%"


def price_for(audit: Audit) -> Price:
    return price_or_teaching(audit.log.chat.counter.name)


def about_costs(audit: Audit, run: Run) -> str:
    """What a run's cost rests on."""
    price, counter = price_for(audit), audit.log.chat.counter
    sentence = (
        f"Costs are for the whole chat, with a prompt cache that never expires, at ${price.input:g} in and "
        f"${price.output:g} out per million tokens ({price.source}). "
        f"Tokens are {'estimated' if counter.estimate else 'counted'} for {counter.name}."
    )
    if not run.is_whole:
        sentence += f" Only {len(run.states):,} of its {len(audit.log.calls):,} calls were replayed."
    return sentence


def run_of(audit: Audit, policy: str) -> Run:
    """Replay the log under a policy, or under NO_TRIMMING."""
    log = audit.log
    price, cache = price_for(audit), cache_rule_for(log.chat.counter.name)
    states = {}
    overflows = []
    cost = 0.0
    billed_calls = input_tokens = cached = 0
    for stretch in _stretches(audit):
        replayed = []
        for call in stretch:
            fitted = untrimmed(call.chat) if policy == NO_TRIMMING else audit.attempt(call, policy)
            states[call.number] = audit.states(call, fitted)
            if fitted is None:
                overflows.append(call.number)
            replayed.append(Call(call.after, fitted, call.answer))
        # A stretch that starts in the middle of the log spends its first call on filling the cache.
        warming = replayed[:1] if stretch[0].number > 1 else []
        whole = bill(replayed, price, cache, unlogged=log.unlogged)
        unpaid = bill(warming, price, cache, unlogged=log.unlogged)
        cost += whole.cost - unpaid.cost
        input_tokens += whole.input - unpaid.input
        cached += whole.cached
        billed_calls += len(replayed) - len(warming)
    return Run(
        policy=policy,
        states=states,
        misses=_misses(audit, states),
        overflows=overflows,
        cost=cost * len(log.calls) / billed_calls,
        hit_rate=cached / max(input_tokens, 1),
        is_whole=len(states) == len(log.calls),
    )


def _stretches(audit: Audit) -> list[list[LoggedCall]]:
    """The calls to replay: all if there is time, and always those that needed a fact."""
    calls, chat = audit.log.calls, audit.log.chat
    affordable = _MOST_BLOCKS_FITTED // (len(chat.blocks) + chat.tokens // _TOKENS_A_BLOCK)
    length = max(min(affordable, _MOST_CALLS) // _STRETCHES, 2)
    if len(calls) <= length * _STRETCHES:
        return [calls]
    numbers = {number for number in audit.needed_by if number}
    for step in range(_STRETCHES):
        first = 1 + (len(calls) - length) * step // (_STRETCHES - 1)
        numbers.update(range(first, first + length))
    stretches: list[list[LoggedCall]] = []
    for number in sorted(numbers):
        if number - 1 not in numbers:
            stretches.append([])
        stretches[-1].append(calls[number - 1])
    return stretches


def _misses(audit: Audit, states: dict[int, list[State]]) -> list[Miss]:
    misses = []
    for index, needed_by in enumerate(audit.needed_by):
        for number in [needed_by] if needed_by else states:
            if states[number][index] == State.LOST:
                misses.append(Miss(index, number))
                break
    return misses


def with_departures(audit: Audit, run: Run, call: LoggedCall, verdicts: list[Verdict]) -> list[Verdict]:
    """The verdicts of one call, where each lost fact also says since when it has been missing."""
    earlier = [number for number in reversed(run.states) if number < call.number]
    dated = []
    for index, verdict in enumerate(verdicts):
        if verdict.state == State.LOST:
            since = call.number
            for number in earlier:
                if run.states[number][index] not in (State.LOST, State.NO_FIT):
                    break
                since = number
            departure = Departure(since, audit.log.call(since).after, is_exact=since == 1 or since - 1 in run.states)
            verdict = replace(verdict, departure=departure)
        dated.append(verdict)
    return dated
