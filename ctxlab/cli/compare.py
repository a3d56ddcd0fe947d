"""`ctxlab compare`: the audit of a chat, as the "Your chat" page gives it."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import click

from ctxlab.analysis.audit.advice import python_lines
from ctxlab.analysis.audit.compare import Comparison, score, to_csv
from ctxlab.analysis.audit.happened import happened
from ctxlab.analysis.audit.runs import run_of
from ctxlab.analysis.audit.verdicts import Audit
from ctxlab.analysis.audit.what_if import WhatIf, audit_of, too_short
from ctxlab.analysis.calls import Log
from ctxlab.analysis.cost.bill import Pricing
from ctxlab.cli import options
from ctxlab.cli.output import FACT_LOST, print_json, print_table, say
from ctxlab.cli.record import print_record
from ctxlab.cli.replays import default_budget, for_each_policy, policies_to_replay
from ctxlab.policies import DEFAULT


@click.command("compare", params=[*options.CHAT_OPTIONS, *options.BUDGET_OPTIONS])
@options.call_option
@options.policies_option
@options.keep_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a row for each policy and fact.")
def command(
    *, as_json: bool, call_number: int | None, names: Sequence[str], keep: Sequence[str], as_csv: bool, **given: Any
) -> None:
    """Audit the chat in FILE or standard input: what it cost, what to change, and what trimming would do.

    --keep judges one call under the policies that you name, or else under the default one.
    """
    policies = policies_to_replay(names, every_one=as_json or as_csv)
    chosen = options.ChatOptions(**given)
    scenario = chosen.with_model(chosen.pick(chosen.read_all()))
    # An exit code must not rest on a budget that ctxlab chose, so --keep needs the user's own.
    budget = chosen.budget(scenario) if keep or chosen.names_a_budget(scenario) else None
    log = Log.of(scenario)
    pricing = Pricing.of(scenario.model, recorded=not chosen.model)
    audit = audit_of(log, budget or default_budget(log), added=keep, pricing=pricing)
    call = log.call(call_number)
    judged = names or [DEFAULT]
    if keep and not any(audit.attempt(call, name) for name in judged):
        # A call that cannot be made has lost nothing. This raises the error that says how far over it is.
        audit.fitted(call, judged[0])

    no_gain = too_short(log, budget)
    is_about_one_call = bool(keep) or call_number is not None
    if not as_json and not as_csv:
        print_record(happened(log))
        if not is_about_one_call:
            # The search for each policy's smallest window is slow, and this report does not show it.
            if no_gain:
                say(f"\n{no_gain}")
            else:
                _print_what_if(WhatIf.of(audit, for_each_policy(run_of, policies, audit=audit)))
            return

    comparisons = for_each_policy(partial(Comparison.of, call_number=call.number), policies, audit=audit)
    what_if = WhatIf.of(audit, [comparison.run for comparison in comparisons])
    if no_gain:
        what_if = replace(what_if, too_short=no_gain, policy=None, advice=no_gain)
    if as_json:
        _print_json(audit, what_if, comparisons)
    elif as_csv:
        # CSV lines end in a carriage return, which `say` would spell out.
        say(to_csv(comparisons, audit).replace("\r\n", "\n").rstrip())
    else:
        _print_what_if(what_if)
        _print_one_call(comparisons)

    verdicts = {comparison.run.policy: comparison.verdicts for comparison in comparisons}
    lost = [options.report_lost(verdicts[name], keep=keep, under=name) for name in judged]
    if any(lost):
        sys.exit(FACT_LOST)


def _print_json(audit: Audit, what_if: WhatIf, comparisons: Sequence[Comparison]) -> None:
    record = happened(audit.log)
    print_json(
        {
            "recorded_cost": record.recorded_cost,
            "happened": record.to_dict(),
            "what_if": what_if.to_dict(),
            "recommendation": {"policy": what_if.policy, "sentence": what_if.advice},
            "call": comparisons[0].call,
            "calls": len(audit.log.calls),
            "budget": audit.logged_budget.input,
            "unlogged": audit.log.unlogged,
            "estimate": audit.log.chat.counter.estimate,
            "truncation_rate": what_if.utilisation.truncation_rate,
            "cost_untrimmed": what_if.rows[0].cost,
            "policies": [comparison.to_dict() for comparison in comparisons],
        }
    )


def _print_what_if(what_if: WhatIf) -> None:
    if what_if.too_short:
        say(f"\n{what_if.too_short}")
        return
    say(f"\nWhat would help\n{what_if.budget_sentence}")
    rows = []
    for row in what_if.rows:
        rows.append([row.policy, row.shown_cost, row.shown_hit_rate, f"{row.kept:,} of {row.tracked:,}", row.losses])
    print_table(["Policy", "Cost", "Cached", "Kept", "Lost"], rows)
    say(what_if.utilisation.sentence)
    for note in what_if.notes:
        say(note)
    say(what_if.advice)
    if what_if.policy:
        say(f"\n{python_lines(what_if.policy, what_if.budget).rstrip()}")


def _print_one_call(comparisons: Sequence[Comparison]) -> None:
    rows = []
    for comparison in comparisons:
        kept = score(verdict.state for verdict in comparison.verdicts)
        tokens = comparison.tokens or "does not fit"
        rows.append([comparison.run.policy, tokens, kept, comparison.smallest_window or "none"])
    print_table([f"Call {comparisons[0].call:,}", "Tokens", "Kept", "Smallest window that keeps all"], rows)
