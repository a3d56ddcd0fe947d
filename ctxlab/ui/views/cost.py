"""Bills: a growing chat, a replay under each policy, the cache's hits, a month, a corpus and the wait."""

from dataclasses import replace
from itertools import islice
from statistics import median

from ctxlab.answers import recordings
from ctxlab.budget import UNBOUNDED, Budget, Section
from ctxlab.cost.bill import Bill, bill
from ctxlab.cost.caching import CACHE_RULES, CacheRule
from ctxlab.cost.formulas import Corpus, Growth, monthly
from ctxlab.cost.prices import Price, dollars
from ctxlab.policies import POLICIES
from ctxlab.replay import Call, call_points, replay
from ctxlab.ui import charts
from ctxlab.ui import markup as m
from ctxlab.ui.controls import round_sizes
from ctxlab.ui.subject import Subject
from ctxlab.ui.views.policies import outcome

MOST_CALLS = 40
#: The page replays this many calls of a chat. `ctxlab cost` replays them all.
REPLAYED = 150


def _all_calls(plan: Growth, price: Price) -> tuple[list[int], list[float]]:
    longest = replace(plan, calls=MOST_CALLS)
    return longest.inputs, longest.running_cost(price)


def growing(plan: Growth, price: Price, calls: int) -> str:
    inputs, costs = _all_calls(plan, price)
    now = replace(plan, calls=calls)
    empty: list[dict[str, float]] = [{}] * (MOST_CALLS - calls)
    stacks = [{"rules": min(plan.prefix, size), "history": size - plan.prefix} for size in inputs[:calls]]
    axis = ("call 1", f"call {MOST_CALLS}")
    sums = f"{calls} × {plan.prefix:,} + {plan.step:,} × {calls} × {calls + 1} ÷ 2"
    sums += f" − {calls} × {plan.output:,}" * plan.exact
    capped = now.total != replace(now, cap=None).total
    said = f"With the cap of {plan.cap:,}, the input is" if capped else f"{sums} ="
    return m.join(
        [
            m.stats(
                {
                    f"input tokens of call {calls}": now.inputs[-1],
                    "input tokens in all": now.total,
                    "the bill so far": dollars(costs[calls - 1]),
                }
            ),
            m.grid(
                m.card(
                    "Input of each call",
                    m.chart(m.columns([*stacks, *empty], max(inputs[-1], 1)), axis=axis, high=11),
                    m.legend({Section.RULES: "fixed prefix", Section.HISTORY: "history, sent again"}),
                    part="input",
                ),
                m.card(
                    "The running bill",
                    m.chart(
                        m.columns([*({"plain": cost} for cost in costs[:calls]), *empty], costs[-1]),
                        axis=axis,
                        high=11,
                    ),
                    m.note(f"${price.input:g} in, ${price.output:g} out per million: {price.source}."),
                    part="bill",
                ),
            ),
            m.caption(
                f"{said} {now.total:,} tokens. "
                f"With {plan.output:,} output tokens a call, that costs {dollars(costs[calls - 1])}."
            ),
        ]
    )


def calls_of(subject: Subject, budget: Budget, policy: str) -> list[Call]:
    return list(islice(replay(subject.chat, budget, POLICIES[policy]), REPLAYED))


def bill_of(subject: Subject, budget: Budget, policy: str, price: Price, cache: CacheRule | None, stamp: str) -> Bill:
    return bill(subject.memo(calls_of, subject, budget, policy), price, cache, stamp)


def resending_all(subject: Subject, price: Price) -> float:
    return subject.memo(bill_of, subject, UNBOUNDED, "sliding", price, None, "none").cost


def _bills(subject: Subject, budget: Budget, price: Price, cache: CacheRule | None) -> dict[str, tuple[Bill, int]]:
    return {
        name: (
            subject.memo(bill_of, subject, budget, name, price, cache, "none"),
            sum(subject.memo(outcome, subject, budget, name)[1]),
        )
        for name in POLICIES
    }


def facts_against_cost(subject: Subject, budget: Budget, price: Price, cache: CacheRule | None) -> charts.Figure:
    points = {name: (paid.cost, kept) for name, (paid, kept) in _bills(subject, budget, price, cache).items()}
    return charts.labelled_points(points, "Cost of the conversation", f"Facts kept, of {len(subject.facts)}")


def bills(subject: Subject, budget: Budget, price: Price, cache: CacheRule | None) -> str:
    rows = (
        [
            m.tag("b", "", name),
            kept,
            paid.input,
            f"{paid.hit_rate:.0%}",
            dollars(paid.summariser) if paid.summariser else "none",
            paid.overflows,
            dollars(paid.cost),
        ]
        for name, (paid, kept) in _bills(subject, budget, price, cache).items()
    )
    calls = len(call_points(subject.chat))
    which = f"the first {REPLAYED} of {calls:,} calls" if calls > REPLAYED else f"all {calls} calls"
    said = (
        f"A replay of {which}. Resending everything with no cache costs {dollars(resending_all(subject, price))}. "
        "Summaries are billed as if the same model wrote them. A call that is too large is not made, and not billed."
    )
    return m.join(
        [
            m.table("Bills", ["Policy", "Facts", "Input", "Cached", "Summariser", "Calls too large", "Cost"], rows),
            m.note(said),
        ]
    )


def hits(subject: Subject, budget: Budget, policy: str, price: Price, cache: CacheRule, stamp: str) -> str:
    paid, plain = (bill_of(subject, budget, policy, price, rule, stamp) for rule in (cache, None))
    most = max((charge.input for charge in paid.charges), default=1)
    stacks = ({"cached": charge.cached, "fresh": charge.fresh} for charge in paid.charges)
    rules = ([r.label, r.minimum, r.step, f"{r.write:g}×", f"{r.read:g}×", r.lifetime] for r in CACHE_RULES.values())
    return m.join(
        [
            m.chart(
                m.columns(stacks, most),
                axis=("call 1", f"input of each call, up to {most:,} tokens", f"call {len(paid.charges)}"),
                high=11,
            ),
            m.legend(
                {
                    "cached": f"read from the cache, at the bottom: {paid.cached:,}",
                    "fresh": f"processed afresh: {paid.input - paid.cached:,}",
                }
            ),
            m.caption(
                f"{paid.hit_rate:.0%} of the input hits the cache. "
                f"The bill is {dollars(paid.cost)}, against {dollars(plain.cost)} with no cache. "
                f"One write and one read cost {cache.multiple(1):g}× a plain input; "
                f"one write and nine reads, {cache.multiple(9):g}×."
            ),
            m.table(
                "Cache rules",
                ["As documented in 2026", "Minimum", "Step", "Write", "Read", "Lifetime"],
                rules,
            ),
            m.note(
                "Minimums and read prices vary by model. A model's own listed read price is used where there is one."
            ),
        ]
    )


def month(price: Price, prompt: int, cached: int, reply: int, calls: int, users: int, extra: int) -> str:
    each = price.of_call(prompt, reply, cached)
    total = monthly(each, calls, users, extra=extra / 100)
    said = (
        f"{dollars(each)} a call × {calls:,} calls a day × {users:,} users × 30 days, plus {extra}% = {dollars(total)}."
    )
    return m.join(
        [
            m.stats({"a call": dollars(each), "a user a month": dollars(total / users), "a month": dollars(total)}),
            m.caption(said),
        ]
    )


def corpus_curves(price: Price, cache: CacheRule, retrieved: int, hit_percent: int) -> tuple[charts.Figure, str]:
    corpus = Corpus(price, cache, retrieved, hit_percent / 100)
    sizes = round_sizes(500, price.window or 10**6, 60)
    ways = {
        "Paste it all": corpus.pasted,
        "Paste it, with the cache": corpus.pasted_cached,
        "Retrieve": corpus.retrieving,
    }
    series = {name: (sizes, [cost(size) for size in sizes]) for name, cost in ways.items()}
    said = (
        f"With {hit_percent}% of questions hitting the cache, pasting is no dearer "
        f"than retrieving {retrieved:,} tokens "
        f"up to a corpus of {corpus.break_even:,}. With no cache, the break-even is {retrieved:,}."
    )
    return charts.curves(series, "Corpus in tokens", "Input cost of one question, $", log=True), m.caption(
        said if price.input else "Input is free at these prices."
    )


def first_token() -> tuple[charts.Figure, str]:
    recorded = recordings.read(recordings.FIRST_TOKEN)
    tries = [
        [r.reply for r in recorded[at : at + recordings.TRIES]] for at in range(0, len(recorded), recordings.TRIES)
    ]
    tokens = [median(reply.prompt_tokens or 0 for reply in replies) for replies in tries]
    seconds = [median(reply.seconds for reply in replies) for replies in tries]
    said = (
        f"A prompt {tokens[-1] / tokens[0]:.0f} times as long waits {seconds[-1] / seconds[0]:.0f} times as long. "
        f"Measured on {recorded[0].date} with {recorded[0].model.name} on two CPU cores; the median of three prompts."
    )
    return charts.curves(
        {"Measured": (tokens, seconds)},
        "Prompt in the model's tokens",
        "Seconds to the first token",
        markers=True,
    ), m.caption(said)


def price_list(price: Price) -> str:
    tiers = [("any prompt" if not price.tiers else f"up to {price.tiers[0][0]:,} tokens", price)]
    tiers += [(f"over {start:,} tokens", tier) for start, tier in price.tiers]
    rows = (
        [size, f"${p.input:g}", "not listed" if p.cached is None else f"${p.cached:g}", f"${p.output:g}"]
        for size, p in tiers
    )
    window = f" Context window: {price.window:,} tokens." if price.window else ""
    return m.join(
        [
            m.table("Prices", ["Per million tokens", "Input", "Cached", "Output"], rows),
            m.note(f"Source: {price.source}.{window}"),
        ]
    )
