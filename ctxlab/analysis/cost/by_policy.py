"""One conversation billed under a policy, beside the facts that it keeps."""

from collections import defaultdict
from typing import NamedTuple

from ctxlab.analysis.audit.verdicts import Audit, State
from ctxlab.analysis.cost.bill import Bill, Meter
from ctxlab.analysis.replay import Call
from ctxlab.providers.prices import Price
from ctxlab.providers.profile import CacheRule


class PolicyBill(NamedTuple):
    policy: str
    facts_kept: int
    without_cache: Bill
    with_cache: Bill


def policy_bill(
    audit: Audit, policy: str, *, price: Price, cache: CacheRule, timestamp: str = "none", reasoning: int = 0
) -> PolicyBill:
    """The policy's bill for every call of the log, with and without the cache.

    A fact counts as kept if the call that used it has it, or else the last call.
    """
    log = audit.log
    facts_judged_in: defaultdict[int, list[int]] = defaultdict(list)
    for index, needed_by in enumerate(audit.needed_by):
        facts_judged_in[log.call(needed_by).number].append(index)

    without_cache = Meter(price, None, timestamp, reasoning=reasoning, unlogged=log.unlogged)
    with_cache = Meter(price, cache, timestamp, reasoning=reasoning, unlogged=log.unlogged)
    kept = 0
    for logged in log.calls:
        call = Call(logged.after, audit.attempt(logged, policy), logged.answer)
        without_cache.add(call)
        with_cache.add(call)
        for index in facts_judged_in[logged.number]:
            kept += audit.states(logged, call.fitted)[index] == State.KEPT
    return PolicyBill(policy, facts_kept=kept, without_cache=without_cache.bill, with_cache=with_cache.bill)
