"""`ctxlab cost`: what a chat cost and would cost under each policy, or the formula for a growing chat."""

import select
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from ctxlab.analysis.audit.happened import Happened, happened
from ctxlab.analysis.audit.runs import NO_TRIMMING, Run, run_of
from ctxlab.analysis.audit.verdicts import Audit
from ctxlab.analysis.audit.what_if import WhatIf, audit_of, too_short
from ctxlab.analysis.calls import Log
from ctxlab.analysis.cost.bill import TIMESTAMPS, Pricing
from ctxlab.analysis.cost.formulas import Growth
from ctxlab.cli import options
from ctxlab.cli.output import print_json, print_table, say
from ctxlab.cli.record import print_record
from ctxlab.cli.replays import default_budget, for_each_policy, policies_to_replay
from ctxlab.core.errors import CtxlabError
from ctxlab.providers.caching import CACHE_RULES, cache_rule_for
from ctxlab.providers.prices import TEACHING, Price, dollars, price_of, price_or_teaching

_FORMULA_OPTIONS = {"calls", "prefix", "step", "output"}
#: The formula and a replay both take these. Every other option is for a replay.
_SHARED_OPTIONS = {"as_json", "model", "input_price", "output_price", "reasoning"}
#: With any of these, the replay is of a run that the log does not record, so it cannot follow the log's usage.
_PRICING_OPTIONS = {"model", "cache", "timestamp", "input_price", "output_price", "cached_price", "reasoning"}
#: How long a pipe may stay silent before it is taken to hold no chat.
_PIPE_SECONDS = 1.0


@click.command("cost", params=[*options.CHAT_OPTIONS, *options.BUDGET_OPTIONS])
@options.policies_option
@click.option("--cache", type=click.Choice(list(CACHE_RULES)), help="The cache's rule. [default: the model's]")
@click.option("--timestamp", type=click.Choice(TIMESTAMPS), default="none", help="Where each prompt has the time.")
@click.option("--input-price", type=float, help="Dollars per million tokens, in place of the listed price.")
@click.option("--output-price", type=float, help="The same, for output.")
@click.option("--cached-price", type=float, help="The same, for cached input.")
@click.option("--reasoning", default=0, show_default=True, help="Tokens of reasoning a call, billed as output.")
@click.option("--calls", default=Growth.calls, show_default=True, help="With no FILE: the number of calls.")
@click.option("--prefix", default=Growth.prefix, show_default=True, help="With no FILE: tokens sent every time.")
@click.option("--step", default=Growth.step, show_default=True, help="With no FILE: tokens that each call adds.")
@click.option("--output", default=Growth.output, show_default=True, help="With no FILE: tokens of each reply.")
def command(
    *,
    as_json: bool,
    names: Sequence[str],
    cache: str | None,
    timestamp: str,
    input_price: float | None,
    output_price: float | None,
    cached_price: float | None,
    reasoning: int,
    calls: int,
    prefix: int,
    step: int,
    output: int,
    **given: Any,
) -> None:
    """Give what the chat in FILE ("-" for standard input) cost, and what it would cost under each policy.

    With no FILE, work out the formula for a growing chat. Prices are those of --model, or else of the chat's own
    model, or else of gpt-4o. The formula, and a model that is not listed, get the made-up $2 and $8.
    """
    chosen = options.ChatOptions(**given)

    def price_for(own_model: str) -> Price:
        if input_price is not None and output_price is not None:
            # With both prices typed, the model need not be in the price list.
            return Price(input=input_price, output=output_price, cached=cached_price)
        listed = _listed_price(chosen.model) if chosen.model else price_or_teaching(own_model)
        return listed.edited(input=input_price, output=output_price, cached=cached_price)

    if _wants_formula():
        growth = Growth(calls=calls, prefix=prefix, step=step, output=output, reasoning=reasoning)
        _print_formula(growth, price_for(TEACHING), as_json=as_json)
        return

    policies = [NO_TRIMMING, *policies_to_replay(names, every_one=as_json)]
    scenario = chosen.pick(chosen.read_all())
    price = price_for(scenario.model)
    if chosen.model and chosen.model != TEACHING:
        # Here "host/name" names a price, so it is never opened as a Hugging Face tokenizer.
        scenario = replace(scenario, model=chosen.model)
    budget = None
    if chosen.names_a_budget(scenario):
        if chosen.window is None and not scenario.stored:
            chosen = replace(chosen, window=price.window)
        budget = chosen.budget(scenario, needs_reply=False)
    rule = cache_rule_for(scenario.model, cache)
    follows_record = _options_given().isdisjoint(_PRICING_OPTIONS)
    pricing = Pricing(price, rule, timestamp=timestamp, reasoning=reasoning, recorded=follows_record)
    log = Log.of(scenario)
    audit = audit_of(log, budget or default_budget(log), pricing=pricing)
    # A call that names a listed model keeps that model's price here, whatever the options say.
    record = happened(log, Pricing(price, rule, recorded=True))

    if not as_json:
        print_record(record)
        reason = too_short(log, budget)
        if reason and not names and pricing.recorded:
            say(f"\n{reason}")
            return
    runs = for_each_policy(run_of, policies, audit=audit)
    if as_json:
        _print_json(audit, record, runs)
    else:
        _print_bills(audit, runs)
    if any(run.bill.overflows for run in runs):
        say("Calls that are too large for the budget are not in these bills. Raise --window to bill them.", err=as_json)


def _listed_price(model: str) -> Price:
    try:
        return price_of(model)
    except CtxlabError as error:
        raise CtxlabError(f"{error} For a model that is not listed, give --input-price and --output-price.") from None


def _wants_formula() -> bool:
    """The options decide between the formula and a replay. Where they do not, a chat that is piped in is replayed."""
    for_formula = _options_given() & _FORMULA_OPTIONS
    for_replay = _options_given() - _FORMULA_OPTIONS - _SHARED_OPTIONS
    if for_formula and for_replay:
        raise CtxlabError(
            "--calls, --prefix, --step and --output are for the formula, which takes no FILE, window, policy or cache."
        )
    if for_formula or for_replay:
        return bool(for_formula)
    return not _has_piped_input()


def _options_given() -> set[str]:
    context = click.get_current_context()
    return {name for name in context.params if context.get_parameter_source(name) != ParameterSource.DEFAULT}


def _has_piped_input() -> bool:
    if sys.stdin is None or sys.stdin.isatty():
        return False
    # Windows cannot wait on a pipe with a time limit, so there the read below waits instead.
    with suppress(OSError):
        readable, _, _ = select.select([sys.stdin], [], [], _PIPE_SECONDS)
        if not readable:
            say('Nothing was piped in, so this is the formula. To wait for a chat, give "-" as FILE.', err=True)
            return False
    return bool(sys.stdin.buffer.peek(1))  # type: ignore[union-attr]


def _print_formula(growth: Growth, price: Price, *, as_json: bool) -> None:
    methods = {"formula": growth, "exact": replace(growth, exact=True)}
    totals = {}
    for name, method in methods.items():
        totals[name] = {"last_call": method.inputs[-1], "input": method.total, "cost": method.cost(price)}
    if as_json:
        print_json({"calls": growth.calls, "prices": price.source, **totals})
        return
    rows = []
    for name, total in totals.items():
        rows.append([name, total["last_call"], total["input"], dollars(total["cost"])])
    print_table([f"{growth.calls:,} calls", "Last call", "Input tokens", "Cost"], rows)
    say(price.describe())


def _print_json(audit: Audit, record: Happened, runs: Sequence[Run]) -> None:
    pricing, counter = audit.pricing, audit.log.chat.counter
    untrimmed, *trimmed = runs
    print_json(
        {
            "recorded_cost": record.recorded_cost,
            "happened": record.to_dict(),
            "model": counter.name,
            "estimate": counter.estimate,
            "prices": pricing.price.source,
            "cache": pricing.cache and pricing.cache.label,
            "window": audit.budget.window,
            "unlogged": audit.log.unlogged,
            "cost_untrimmed": untrimmed.bill.cost,
            "policies": [_as_record(run, pricing.price) for run in trimmed],
        }
    )


def _as_record(run: Run, price: Price) -> dict[str, object]:
    bill = run.bill
    # A cost of 0 would read as free.
    nothing_fits = not bill.charges
    return {
        "policy": run.policy,
        "facts_kept": len(run.kept),
        "calls": len(bill.charges),
        "overflows": bill.overflows,
        "input": bill.input,
        "cached": bill.cached,
        "written": bill.written,
        "cost": None if nothing_fits else bill.without_cache(price).cost,
        "cost_with_cache": None if nothing_fits else bill.cost,
    }


def _print_bills(audit: Audit, runs: Sequence[Run]) -> None:
    what_if, pricing = WhatIf.of(audit, runs), audit.pricing
    say(f"\nWhat it would cost\n{what_if.budget_sentence}")
    rows = []
    for run, row in zip(runs, what_if.rows, strict=True):
        bill = run.bill
        kept = f"{row.kept:,} of {row.tracked:,}"
        rows.append([run.policy, bill.total, bill.without_cache(pricing.price).total, bill.input, bill.cached, kept])
    print_table(["Policy", "Cost", "With no cache", "Input", "Cached", "Kept"], rows)
    for note in what_if.notes:
        say(note)
    if pricing.cache and not pricing.recorded:
        say(
            f"This table follows your options. {pricing.price.describe()} {pricing.price.describe_cache(pricing.cache)}"
        )
