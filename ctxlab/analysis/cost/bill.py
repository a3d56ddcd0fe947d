"""The bill of a conversation, replayed call by call under one policy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ctxlab.analysis.cost.formulas import DAYS_A_MONTH
from ctxlab.analysis.cost.prefix import breakpoints, common_prefix
from ctxlab.analysis.replay import Call
from ctxlab.core.errors import unknown, whole_number
from ctxlab.fitting.result import Fitted
from ctxlab.providers.prices import Charge, Price, dollars
from ctxlab.providers.profile import CacheRule
from ctxlab.tokens import TokenCounter

#: Where each prompt states the time. A time that comes first changes the prefix, and so defeats the cache.
TIMESTAMPS = ("none", "first", "last")
_TIMESTAMP_MESSAGE = {"role": "system", "content": "The time is 2026-03-09 14:05:32."}


@dataclass
class Bill:
    """The charges of a conversation's calls, and their totals."""

    charges: list[Charge] = field(default_factory=list)
    #: Calls that could not be made, since what is pinned did not fit.
    overflows: int = 0
    #: What the same model would have charged to write the summaries.
    summariser: float = 0.0

    @property
    def input(self) -> int:
        return sum(charge.input for charge in self.charges)

    @property
    def cached(self) -> int:
        return sum(charge.cached for charge in self.charges)

    @property
    def output(self) -> int:
        return sum(charge.output for charge in self.charges)

    @property
    def written(self) -> int:
        return sum(charge.written for charge in self.charges)

    @property
    def cost(self) -> float:
        """The dollars of all the calls, the summariser's included."""
        return sum(charge.cost for charge in self.charges) + self.summariser

    @property
    def total(self) -> str:
        """The cost for display, which says so if it leaves calls out."""
        if not self.overflows:
            return dollars(self.cost)
        if not self.charges:
            return "none, as no call fits"
        made = len(self.charges)
        return f"{dollars(self.cost)} for the {made:,} of {made + self.overflows:,} calls that fit"

    @property
    def hit_rate(self) -> float:
        """The share of the input that was read from the cache."""
        return self.cached / self.input if self.input else 0.0

    def by_call(self, calls: Sequence[Call]) -> list[Charge | None]:
        """The charge of each of the calls that this bill was made from, or None for one that did not fit."""
        charges = iter(self.charges)
        return [None if call.fitted is None else next(charges) for call in calls]

    def for_a_month(self, *, chats_a_day: int) -> float:
        """The dollars of a month of chats like this one."""
        return self.cost * chats_a_day * DAYS_A_MONTH


def bill(
    calls: Iterable[Call],
    price: Price,
    cache: CacheRule | None = None,
    timestamp: str = "none",
    *,
    reasoning: int = 0,
    unlogged: int = 0,
) -> Bill:
    """Price each call of a replay. Each is taken to come within the cache's lifetime of the one before.

    `reasoning` is the tokens that the model spends before each answer, which a saved chat does not show. `unlogged` is
    the tokens with which every prompt started, if the log leaves out its system prompt or tools.

    >>> from ctxlab import POLICIES
    >>> from ctxlab.analysis.replay import replay
    >>> from ctxlab.core.budget import UNBOUNDED
    >>> from ctxlab.fitting.api import prepare
    >>> chat = prepare([{"role": "user", "content": "hi"}, {"role": "assistant", "content": "Hello"}])
    >>> paid = bill(replay(chat, UNBOUNDED, POLICIES["sliding"]), Price(input=2, output=8))
    >>> paid.input, paid.output
    (8, 1)
    """
    meter = Meter(price, cache, timestamp, reasoning=reasoning, unlogged=unlogged)
    for call in calls:
        meter.add(call)
    return meter.bill


class Meter:
    """Prices calls as they come, so that a long replay need not hold all its prompts. See `bill` for the settings."""

    def __init__(
        self, price: Price, cache: CacheRule | None, timestamp: str, *, reasoning: int = 0, unlogged: int = 0
    ) -> None:
        if timestamp not in TIMESTAMPS:
            raise unknown("place for the timestamp", timestamp, TIMESTAMPS)
        self._price = price
        self._cache = cache
        self._timestamp = timestamp
        self._reasoning = whole_number("reasoning", reasoning)
        self._unlogged = unlogged
        self._previous: Fitted | None = None
        #: The breakpoints that earlier calls wrote, and that still lie on the start of the prompt.
        self._marks: set[int] = set()
        #: The bill so far.
        self.bill = Bill()

    def add(self, call: Call) -> None:
        fitted = call.fitted
        if fitted is None:
            self.bill.overflows += 1
            return
        counter = fitted.chat.counter
        stamp = timestamp_tokens(self._timestamp, counter)
        reply = 0
        if call.answer:
            # The markers around an answer are billed only once it is sent back as input.
            reply = call.answer.sizes[0] - counter.markers.message
        unmarked = 0
        if self._cache and self._cache.needs_breakpoints:
            # A timestamp that comes last is put after the last breakpoint, or no call could hit.
            unmarked = counter.start + (stamp if self._timestamp == "last" else 0)

        charge = self._price.charge(
            prompt=self._unlogged + fitted.tokens + stamp,
            reply=reply,
            reasoning=self._reasoning,
            cache=self._cache,
            reused=self._reuse(fitted),
            unmarked=unmarked,
        )
        self.bill.charges.append(charge)
        self.bill.summariser += _summariser_cost(self._previous, fitted, self._price)
        self._previous = fitted

    def _reuse(self, fitted: Fitted) -> int:
        """The tokens at the start of this prompt that the cache already holds. The prompt then leaves its own marks."""
        if self._cache is None:
            return 0
        reused = reusable(self._previous, fitted, timestamp=self._timestamp)
        if self._cache.needs_breakpoints:
            self._marks = {mark for mark in self._marks if mark <= reused}
            reused = max(self._marks, default=0)
            self._marks.update(breakpoints(fitted))
        if self._previous:
            reused += self._unlogged
        return reused


def timestamp_tokens(timestamp: str, counter: TokenCounter) -> int:
    """What stating the time adds to each prompt. `timestamp` is one of TIMESTAMPS."""
    return 0 if timestamp == "none" else counter.message(_TIMESTAMP_MESSAGE)


def reusable(previous: Fitted | None, fitted: Fitted, *, timestamp: str = "none") -> int:
    """The tokens at the start of a prompt that the call before it also sent, once both state the time."""
    if previous is None or timestamp == "first":
        return 0
    return common_prefix(previous, fitted)


def _summariser_cost(previous: Fitted | None, fitted: Fitted, price: Price) -> float:
    """What the same model would charge to write the summaries that are new in this prompt."""
    already_paid = previous.choice.notes if previous else ()
    costs = []
    for note in fitted.choice.notes:
        if note.read and note not in already_paid:
            written = fitted.chat.counter.text(note.text)
            costs.append(price.of_call(prompt=note.read, reply=written))
    return sum(costs)
