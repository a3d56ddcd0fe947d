"""Every strategy at once: what it keeps here, how it fails, and how it does in the benchmark."""

import json
from functools import cache
from typing import Any

from markupsafe import Markup

from ctxlab.core.paths import DATA
from ctxlab.course.pictures import markup as m
from ctxlab.course.words import Words
from ctxlab.formats.scenario import Scenario
from ctxlab.policies import POLICIES, Summarise, describe
from ctxlab.ui import charts
from ctxlab.ui.views.policies import audit_of, fitted_by, name_of, score

#: The chart has room for a few lines. The table under it has every policy.
_CHARTED = ("hybrid", "sliding", "summarise", "retrieve", "state")


def every_policy(words: Words, scenario: Scenario, summary: str | None, window: int) -> Markup:
    """What each policy does, how it fails, and what it loses here. A policy needs no line under [words.fails]."""
    policies = []
    for name, policy in POLICIES.items():
        policies.append((name, policy))
        if name == "summarise" and summary is not None:
            policies.append((name, Summarise(summary)))
    rows = []
    for name, policy in policies:
        fails = words(f"fails.{name}") if f"fails.{name}" in words else ""
        result: list[object] = [words("verdict.no_fit"), ""]
        if fitted := fitted_by(policy, scenario, window):
            found = audit_of(policy, fitted, scenario)
            result = [score(words, found), "; ".join(fact.name for fact in found.lost)]
        rows.append([m.tag("b", "nowrap", name_of(words, name, policy)), describe(name), fails, *result])
    head = [words(f"table.{column}") for column in ("policy", "does", "fails", "facts", "loses")]
    return m.table(words.text("tab.every"), head, rows, stacks=True)


@cache
def benchmark() -> dict[str, Any]:
    found: dict[str, Any] = json.loads((DATA / "survival.json").read_bytes())
    return found


def survival(words: Words, name: str) -> charts.Figure:
    measured = benchmark()
    series = {policy: (measured["shares"], measured["sets"][name]["kept"][policy]) for policy in _CHARTED}
    x_title, y_title = words.text("benchmark.x"), words.text("benchmark.y")
    return charts.curves(series, x_title=x_title, y_title=y_title, markers=True, y_range=[0, 104])


def survival_table(words: Words, name: str) -> Markup:
    measured = benchmark()
    about = measured["sets"][name]
    rows = []
    for policy, kept in about["kept"].items():
        rows.append([policy, *(f"{share:.0f}%" for share in kept)])
    head = [words("table.policy"), *(words("benchmark.budget", share=share) for share in measured["shares"])]
    note = m.note(words("benchmark.note", needs=about["needs"], source=about["source"]))
    return note + m.table(words.text("benchmark.y"), head, rows)
