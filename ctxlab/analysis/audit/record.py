"""Each call of a log as it was made: what filled its prompt, what it cost, and whether the cache held."""

from dataclasses import dataclass

from ctxlab.analysis.calls import Log, LoggedCall
from ctxlab.analysis.cost.bill import Pricing
from ctxlab.core.budget import Section
from ctxlab.core.conversation import Usage
from ctxlab.providers.prices import Charge

#: The cache broke if a call missed this many tokens that the call before it had sent, and this share of them.
_LEAST_MISSED = 1024
_LEAST_SHARE_MISSED = 0.25


@dataclass(frozen=True, kw_only=True)
class Call:
    number: int
    #: They sum to the charge's input. What was billed but is not in the log counts as rules.
    sizes: dict[Section, int]
    charge: Charge
    #: At a break in the cache, the tokens that had just been sent and were paid for afresh.
    missed: int
    #: True for the first call after a compaction.
    is_compacted: bool

    @property
    def is_cache_break(self) -> bool:
        return self.missed > 0


def calls_as_made(log: Log, pricing: Pricing) -> list[Call]:
    """From the recorded usage, and from a count of the messages for a call that has none."""
    calls = []
    last_usage = None
    for logged, sections in zip(log.calls, log.sections, strict=True):
        is_compacted = logged.is_compacted
        if is_compacted:
            # A compaction is meant to change the prompt, so the miss that follows is no break.
            last_usage = None
        missed = 0
        if logged.usage:
            charge = pricing.charge_of(logged.usage)
            missed = _missed(last_usage, logged.usage, pricing)
            last_usage = logged.usage
        else:
            charge = _estimate(log, logged, pricing)
        if log.is_unsent(logged):
            charge = charge._replace(cost=0)
        sizes = _scaled(sections, total=charge.input)
        calls.append(Call(number=logged.number, sizes=sizes, charge=charge, missed=missed, is_compacted=is_compacted))
    return calls


def _missed(last: Usage | None, usage: Usage, pricing: Pricing) -> int:
    own = pricing.for_model(usage.model)
    if last is None or own.cache is None or own.price.cached is None:
        return 0
    repeated = min(last.input, usage.input)
    missed = repeated - usage.cached
    is_break = repeated >= own.cache.minimum and missed >= max(_LEAST_MISSED, repeated * _LEAST_SHARE_MISSED)
    return missed if is_break else 0


def _estimate(log: Log, call: LoggedCall, pricing: Pricing) -> Charge:
    """The call reads from the cache all that the one before it sent. After a compaction, that is only the top."""
    at = call.number - 1
    start = log.chat.counter.start
    if at == 0:
        reused = 0
    elif call.is_compacted:
        reused = log.sections[at][Section.RULES] + log.sections[at][Section.TOOLS]
    else:
        reused = log.sizes[at - 1] - start
    prompt = log.sizes[at]
    return pricing.estimate(call, prompt=prompt, reused=min(reused, prompt - start))


def _scaled(sizes: dict[Section, int], *, total: int) -> dict[Section, int]:
    """The provider counts with its own tokenizer, so our counts give only the proportions."""
    counted = max(sum(sizes.values()), 1)
    scaled = {section: size * total // counted for section, size in sizes.items()}
    scaled[max(sizes, key=sizes.__getitem__)] += total - sum(scaled.values())
    return scaled
