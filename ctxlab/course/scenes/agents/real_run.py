"""The figures of a real coding agent's run. benchmarks/real_run.py derives them."""

import json
from functools import cache
from typing import Any

from ctxlab.core.paths import DATA
from ctxlab.course.pictures import charts
from ctxlab.course.pictures import markup as m
from ctxlab.course.scene import Picture, Slider, scene
from ctxlab.course.scenes.agents.parts import COLOUR_OF
from ctxlab.course.words import Words

_AXIS_TOKENS = 200_000


@cache
def measured() -> dict[str, Any]:
    figures: dict[str, Any] = json.loads((DATA / "agents" / "real-run.json").read_bytes())
    return figures


def _call_numbers() -> list[int]:
    return [row["call"] for row in measured()["calls"]]


@scene(call=Slider(default=lambda settings: _call_numbers()[-1], stops=lambda settings: _call_numbers(), plays=True))
def real_run(words: Words, *, call: int) -> Picture:
    """The size of the prompt up to one call, what had been billed by then, and who wrote the run's text."""
    rows = [row for row in measured()["calls"] if row["call"] <= max(call, 1)]
    now = rows[-1]
    characters = measured()["characters"]
    written = sum(characters.values())
    figures = {
        "made": now["call"],
        "prompt": now["prompt"],
        "sent": now["sent"],
        "millions": now["sent"] / 1e6,
        "hit_rate": now["cached"] / now["sent"],
        "user_share": characters["user"] / written,
    }
    x = charts.Axis(title=words("call.label"), most=_call_numbers()[-1])
    y = charts.Axis(title=words("real.axis"), most=_AXIS_TOKENS)
    points = [(row["call"], row["prompt"]) for row in rows]
    line = charts.Series(words("real.prompt", **figures), "tool_results", points, shaded=True)
    tiles = [
        m.stat(now["call"], words("real.calls")),
        m.stat(now["sent"], words("real.sent")),
        m.stat(f"{figures['hit_rate']:.0%}", words("real.cached")),
    ]
    shares = {COLOUR_OF[source]: count for source, count in characters.items()}
    labels = {
        COLOUR_OF[source]: words(f"real.by.{source}", share=count / written) for source, count in characters.items()
    }
    pieces = [
        m.div("agents-totals", *tiles),
        charts.chart(charts.lines([line], x=x, y=y), x=x, y=y),
        m.div(
            "agents-authors",
            m.tag("h2", "label", words("real.authors")),
            m.bar(shares, written),
            m.legend(labels),
        ),
        m.note(words("real.source", source=measured()["source"], models=measured()["models"])),
    ]
    return Picture(m.join(pieces), figures)
