"""Plotly's curves, sweeps and heatmaps. Plotly reads links in text, so users' text is escaped for it too."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle
from typing import Any

import streamlit as st

from ctxlab.ui.live import component

Figure = Any
Points = tuple[Sequence[float], Sequence[float]]

#: Series are not sections, so they have colours of their own, and a dash or a marker as well.
_SERIES = ("#e0782f", "#3aa0c8", "#9a7fd1", "#7f9a2a", "#d1607f", "#8a8f9c")
_DASHES = ("solid", "dash", "dot", "dashdot")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")
_AFTER_PAINT = """
export default function ({ setStateValue }) {
  const timer = setInterval(() => window.ctxlabPainted && (clearInterval(timer), setStateValue("painted", true)), 300);
  return () => clearInterval(timer);
}
"""


def _figure(traces: list[dict[str, Any]], x: Mapping[str, Any], y: Mapping[str, Any], height: int = 340) -> Figure:
    from plotly.graph_objects import Figure

    axes = {
        "xaxis": {**x, "fixedrange": True, "automargin": True},
        "yaxis": {**y, "fixedrange": True, "automargin": True},
    }
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    margin = {"l": 10, "r": 10, "t": 10, "b": 10}
    return Figure(traces, {**axes, "height": height, "margin": margin, "legend": legend, "template": {}})


def curves(
    series: Mapping[str, Points], x: str, y: str, *, log: bool = False, markers: bool = False, **axis: Any
) -> Figure:
    traces = [
        {
            "type": "scatter",
            "name": escape(name),
            "x": list(xs),
            "y": list(ys),
            "mode": "lines+markers" if markers else "lines",
            "line": {"color": colour, "dash": dash, "width": 2.5},
            "marker": {"symbol": symbol, "size": 8},
            "showlegend": True,
        }
        for (name, (xs, ys)), colour, dash, symbol in zip(
            series.items(), cycle(_SERIES), cycle(_DASHES), cycle(_SYMBOLS)
        )
    ]
    scale = {"type": "log", "dtick": 1} if log else {"rangemode": "tozero"}
    return _figure(traces, {"title": x, **scale}, {"title": y, **scale, **axis})


def labelled_points(points: Mapping[str, tuple[float, float]], x: str, y: str) -> Figure:
    places = ("top center", "bottom center", "middle right")
    ordered = sorted(points, key=lambda name: points[name][::-1])
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [points[name][0] for name in ordered],
        "y": [points[name][1] for name in ordered],
        "text": [escape(name) for name in ordered],
        "textposition": [places[at % 2] for at in range(len(ordered))],
        "marker": {"size": 11, "color": _SERIES[1]},
        "cliponaxis": False,
        "hovertemplate": "%{text}: $%{x:.4f}, %{y} facts<extra></extra>",
    }
    return _figure([trace], {"title": x, "tickprefix": "$"}, {"title": y, "rangemode": "tozero"})


def kept_map(rows: Mapping[str, Sequence[bool]], windows: Sequence[int]) -> Figure:
    """A thick line where the fact is kept, and nothing where it is lost."""
    names = [escape(name) for name in rows]
    groups = list(dict.fromkeys(name.partition(":")[0] for name in names))
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": list(windows),
            "y": [name if kept else None for kept in row],
            "line": {"width": 11, "color": _SERIES[groups.index(name.partition(":")[0]) % len(_SERIES)]},
            "marker": {
                "symbol": "line-ns",
                "size": 8,
                "line": {"width": 2, "color": _SERIES[groups.index(name.partition(":")[0]) % len(_SERIES)]},
            },
            "showlegend": False,
            "hovertemplate": "%{y} is kept at %{x:,}<extra></extra>",
        }
        for name, row in zip(names, rows.values(), strict=True)
    ]
    y = {"type": "category", "categoryarray": names, "range": [len(names) - 0.5, -0.5], "dtick": 1}
    x = {"title": "Window in tokens. A bar means kept.", "type": "log", "showgrid": True, "minorloglabels": "complete"}
    return _figure(traces, x, y, 90 + 24 * len(names))


def heatmap(values: Sequence[Sequence[float | None]], xs: Sequence[str], ys: Sequence[str], x: str, y: str) -> Figure:
    """Of percentages, each written in its cell."""
    trace = {
        "type": "heatmap",
        "z": [list(row) for row in values],
        "x": list(xs),
        "y": list(ys),
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, "#f3efe2"], [1, "#1d4e89"]],
        "showscale": False,
        "texttemplate": "%{z:.0f}%",
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    down = {"title": y, "type": "category", "autorange": "reversed"}
    return _figure([trace], {"title": x, "type": "category"}, down, max(340, 60 + 28 * len(ys)))


def show(figure: Figure, alt: str) -> None:
    """Plotly's script is 4.7 MB and holds the browser up, so it is not asked for until the main picture is there."""
    if st.session_state.get("painted"):
        st.plotly_chart(figure, config={"displayModeBar": False}, alt=alt, key=alt)
    else:
        waiting = component("after_paint", js=_AFTER_PAINT)
        waiting(
            key=f"wait.{alt}",
            height=figure.layout.height,
            on_painted_change=lambda: st.session_state.update(painted=True),
        )
