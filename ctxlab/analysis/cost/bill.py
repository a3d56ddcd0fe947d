"""The one bill: what the calls of a replay cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ctxlab.analysis.calls import LoggedCall
from ctxlab.analysis.cost.prefix import breakpoints, common_prefix
from ctxlab.analysis.cost.recorded import charge_of_usage, resized
from ctxlab.analysis.replay import ReplayedCall
from ctxlab.core.conversation import Usage
from ctxlab.core.errors import unknown, whole_number
from ctxlab.fitting.result import Fitted
from ctxlab.providers.caching import cache_rule_for
from ctxlab.providers.prices import TEACHING_PRICE, Charge, Price, dollars, price_or_teaching
from ctxlab.providers.profile import CacheRule
from ctxlab.tokens import TokenCounter

#: Where each prompt states the time. A time that comes first changes the prefix, and so defeats the cache.
TIMESTAMPS = ("none", "first", "last")
_TIMESTAMP_MESSAGE = {"role": "system", "content": "The time is 2026-03-09 14:05:32."}


@dataclass(frozen=True)
class Pricing:
    """All that a bill depends on, beside the prompts."""

    price: Price
    cache: CacheRule | None = None
    timestamp: str = "none"
    #: The tokens that the model spends before each answer, which a saved chat does not show.
    reasoning: int = 0
    #: True to follow the log's usage where it has any: each call's own model, its output, and its misses of the cache.
    recorded: bool = False
    _by_model: dict[str, "Pricing"] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.timestamp not in TIMESTAMPS:
            raise unknown("place for the timestamp", self.timestamp, TIMESTAMPS)
        whole_number("reasoning", self.reasoning)

    @classmethod
    def of(cls, model: str, *, recorded: bool = False) -> "Pricing":
        """The model's listed price, or the made-up one if it has none, with its provider's cache."""
        return cls(price_or_teaching(model), cache_rule_for(model), recorded=recorded)

    def for_model(self, model: str) -> "Pricing":
        """The pricing of a model that a call names. This one stands in for a model with no listed price."""
        if not (self.recorded and model):
            return self
        if model not in self._by_model:
            self._by_model[model] = Pricing.of(model)
        own = self._by_model[model]
        return self if own.price is TEACHING_PRICE else own

    def charge_of(self, usage: Usage) -> Charge:
        own = self.for_model(usage.model)
        return charge_of_usage(usage, own.price, own.cache)

    def estimate(self, call: LoggedCall, *, prompt: int, reused: int) -> Charge:
        """Price a call from our own counts, with any timestamp added. The cache holds the first `reused` tokens."""
        counter = call.history.chat.counter
        stamp = timestamp_tokens(self.timestamp, counter)
        unmarked = 0
        if self.cache and self.cache.needs_breakpoints:
            # A timestamp that comes last is put after the last breakpoint, or no call could hit.
            unmarked = counter.start + (stamp if self.timestamp == "last" else 0)
        # The markers around an answer are left out, since they are billed only once it is sent back as input.
        reply = call.answer.sizes[0] - counter.markers.message if call.answer else 0
        return self.price.charge(
            prompt=prompt + stamp,
            reply=reply,
            reasoning=self.reasoning,
            cache=self.cache,
            reused=reused,
            unmarked=unmarked,
        )


@dataclass(frozen=True)
class Bill:
    #: One for each call, with any summary that a model wrote for it. None for a call that did not fit.
    by_call: list[Charge | None]

    @property
    def charges(self) -> list[Charge]:
        """Those of the calls that were made."""
        return [charge for charge in self.by_call if charge]

    @property
    def overflows(self) -> int:
        return self.by_call.count(None)

    @property
    def input(self) -> int:
        return sum(charge.input for charge in self.charges)

    @property
    def cached(self) -> int:
        return sum(charge.cached for charge in self.charges)

    @property
    def written(self) -> int:
        return sum(charge.written for charge in self.charges)

    @property
    def cost(self) -> float:
        return sum(charge.cost for charge in self.charges)

    @property
    def hit_rate(self) -> float:
        """The share of the input that was read from the cache."""
        return self.cached / self.input if self.input else 0.0

    @property
    def total(self) -> str:
        """The cost for display, which says so if it leaves calls out."""
        if not self.overflows:
            return dollars(self.cost)
        if not self.charges:
            return "none, as no call fits"
        return f"{dollars(self.cost)} for the {len(self.charges):,} of {len(self.by_call):,} calls that fit"

    def without_cache(self, price: Price) -> "Bill":
        """What the same tokens would cost if none were read from a cache or written to one."""
        return Bill([charge and price.charge(prompt=charge.input, reply=charge.output) for charge in self.by_call])


def bill(calls: Iterable[ReplayedCall], pricing: Pricing) -> Bill:
    """Price each call of a replay. Unless the pricing follows the record, the cache is taken never to expire.

    >>> from ctxlab import POLICIES
    >>> from ctxlab.analysis.calls import Log
    >>> from ctxlab.analysis.replay import replay
    >>> from ctxlab.formats.scenario import builtin
    >>> refund = builtin("refund")
    >>> bill(replay(Log.of(refund), refund.budget, POLICIES["sliding"]), Pricing(Price(input=2, output=8))).total
    '$0.0010'
    """
    meter = Meter(pricing)
    return Bill([meter.charge(call) for call in calls])


class Meter:
    """Prices calls as they come, so that a long replay need not hold all its prompts."""

    def __init__(self, pricing: Pricing) -> None:
        self._pricing = pricing
        self._previous: Fitted | None = None
        #: Whether the latest call with recorded usage was trimmed.
        self._is_trimmed = False
        #: The breakpoints that earlier calls wrote, and that still lie on the start of the prompt.
        self._marks: set[int] = set()
        #: A summary is known by what it was written from, because its text may be cut to fit one call or another.
        self._summaries_paid: set[tuple[int, frozenset[int]]] = set()

    def charge(self, call: ReplayedCall) -> Charge | None:
        """The price of the replay's next call, or None if it did not fit."""
        log, logged, fitted = call
        if fitted is None:
            return None
        pricing = self._pricing
        prompt = log.unlogged + fitted.tokens
        reused = self._reused(fitted, unlogged=log.unlogged)
        if pricing.recorded and logged.usage:
            untrimmed = log.sizes[logged.number - 1]
            charge = pricing.charge_of(self._trimmed(logged.usage, untrimmed=untrimmed, prompt=prompt, reused=reused))
        else:
            charge = pricing.estimate(logged, prompt=prompt, reused=reused)
        if pricing.recorded and log.is_unsent(logged):
            charge = charge._replace(cost=0)
        self._previous = fitted
        return self._with_new_summaries(charge, fitted)

    def _trimmed(self, usage: Usage, *, untrimmed: int, prompt: int, reused: int) -> Usage:
        """The recorded usage, shrunk as the prompt was.

        It reads no more from the cache than the real call did, so a cache that had expired then has expired here too.
        """
        was_trimmed, self._is_trimmed = self._is_trimmed, untrimmed > prompt
        if not (was_trimmed or self._is_trimmed):
            return usage
        scale = usage.input / untrimmed
        billed = round(prompt * scale)
        return resized(usage, prompt=billed, cached=min(round(reused * scale), usage.cached, billed))

    def _reused(self, fitted: Fitted, *, unlogged: int) -> int:
        """The tokens at the start of this prompt that the cache already holds. The prompt then leaves its own marks."""
        cache = self._pricing.cache
        if cache is None:
            return 0
        reused = reusable(self._previous, fitted, timestamp=self._pricing.timestamp)
        if cache.needs_breakpoints:
            self._marks = {mark for mark in self._marks if mark <= reused}
            reused = max(self._marks, default=0)
            self._marks.update(breakpoints(fitted))
        if self._previous and self._pricing.timestamp != "first":
            reused += unlogged
        return reused

    def _with_new_summaries(self, charge: Charge, fitted: Fitted) -> Charge:
        """Add what the same model would charge to write each summary that no earlier call has paid for."""
        for note in fitted.choice.notes:
            if note.read and (note.read, note.sources) not in self._summaries_paid:
                self._summaries_paid.add((note.read, note.sources))
                summary = self._pricing.price.charge(prompt=note.read, reply=fitted.chat.counter.text(note.text))
                charge = charge._replace(
                    input=charge.input + summary.input,
                    output=charge.output + summary.output,
                    cost=charge.cost + summary.cost,
                )
        return charge


def timestamp_tokens(timestamp: str, counter: TokenCounter) -> int:
    """What stating the time adds to each prompt. `timestamp` is one of TIMESTAMPS."""
    return 0 if timestamp == "none" else counter.message(_TIMESTAMP_MESSAGE)


def reusable(previous: Fitted | None, fitted: Fitted, *, timestamp: str = "none") -> int:
    """The tokens at the start of a prompt that the call before it also sent, once both state the time."""
    if previous is None or timestamp == "first":
        return 0
    return common_prefix(previous, fitted)
