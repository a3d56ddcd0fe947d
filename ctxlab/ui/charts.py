"""Plotly's curves, sweeps and heatmaps. Plotly reads links in text, so users' text is escaped for it too."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle, groupby
from math import log10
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
export default function ({ parentElement: place, setStateValue }) {
  const wait = (ms) => (clearTimeout(place.timer), (place.timer = setTimeout(ask, ms)));
  const ask = () => {
    if (!place.isConnected) return;
    if (window.ctxlabPainted) setStateValue("painted", Date.now());
    wait(window.ctxlabPainted ? 2000 : 100);
  };
  wait(100);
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


def kept_map(groups: Mapping[str, Mapping[str, Sequence[bool]]], windows: Sequence[int]) -> Figure:
    """A bar over each stretch of windows in which a fact is kept. Each group of rows has its colour."""
    edges = [*windows, windows[-1] + 1]
    names, traces = [], []
    for (group, rows), colour in zip(groups.items(), cycle(_SERIES)):
        bars = []
        for fact, kept in rows.items():
            names.append(escape(f"{group}: {fact}"))
            runs = [list(run) for held, run in groupby(range(len(kept)), kept.__getitem__) if held]
            bars += [(names[-1], edges[run[0]], edges[run[-1] + 1]) for run in runs]
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "y": [name for name, _, _ in bars],
                "base": [start for _, start, _ in bars],
                "x": [end - start for _, start, end in bars],
                "marker": {"color": colour},
                "showlegend": False,
                "hovertemplate": "%{y} is kept from %{base:,}<extra></extra>",
            }
        )
    y = {"type": "category", "categoryarray": names, "range": [len(names) - 0.5, -0.5], "dtick": 1}
    x = {"title": "Window in tokens. A bar means kept.", "type": "log", "showgrid": True, "minorloglabels": "complete"}
    figure = _figure(traces, {**x, "range": [log10(edges[0]), log10(edges[-1])]}, y, 90 + 24 * len(names))
    return figure.update_layout(barmode="overlay")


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


@st.fragment
def show(figure: Figure, alt: str) -> None:
    """Plotly holds the browser up while it loads or draws, so it gets a figure only once the main picture is there."""
    key = f"chart.{alt}"
    shown = st.session_state.get(key)
    if shown is not None:
        st.plotly_chart(shown, config={"displayModeBar": False}, alt=alt, key=alt)
    if shown is not figure:
        component("after_paint", js=_AFTER_PAINT)(
            key=f"wait.{alt}",
            data=str(id(figure)).encode(),
            height=figure.layout.height if shown is None else "content",
            on_painted_change=lambda: st.session_state.update({key: figure}),
        )
