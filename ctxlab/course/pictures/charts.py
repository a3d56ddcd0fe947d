"""Charts that the player can repaint at once. Each has titled axes, and fills the room that it is given."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from ctxlab.course.pictures import markup as m

_ROUND_STEPS = (1, 2, 2.5, 5, 10)
_MOST_TICKS = 5


@dataclass(frozen=True, kw_only=True)
class Axis:
    title: object
    #: The largest value. Keep it the same in all the frames of a step, so that the eye can compare them.
    most: float
    least: float = 0
    #: The values to label. Left out, they are a few round ones.
    ticks: Sequence[float] | None = None
    label: Callable[[float], object] = "{:,.0f}".format

    def place(self, value: float) -> float:
        """From 0 to 100."""
        return 100 * (value - self.least) / ((self.most - self.least) or 1)

    def tick_values(self) -> Sequence[float]:
        """The values that get a label.

        >>> Axis(title="Tokens", most=11_500).tick_values()
        [0.0, 2500.0, 5000.0, 7500.0, 10000.0]
        """
        if self.ticks is not None:
            return self.ticks
        rough = ((self.most - self.least) or 1) / _MOST_TICKS
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in _ROUND_STEPS if power * factor >= rough)
        return [step * index for index in range(math.ceil(self.least / step), math.floor(self.most / step) + 1)]


class Series(NamedTuple):
    #: Written at the end of its line.
    name: object
    colour: str
    points: Sequence[tuple[float, float]]
    #: Whether the area under it is shaded.
    shaded: bool = False


def chart(*inside: object, x: Axis, y: Axis) -> Markup:
    """The axes, around any of `columns`, `lines`, `level`, `band` and `pin`."""
    y_ticks = [m.tag("span", "", y.label(value), style=f"bottom:{y.place(value):.1f}%") for value in y.tick_values()]
    x_ticks = [m.tag("span", "", x.label(value), style=f"left:{x.place(value):.1f}%") for value in x.tick_values()]
    return m.div(
        "chart",
        m.div("y-title", y.title),
        m.div("plot", m.div("y-ticks", *y_ticks), *inside),
        m.div("x-ticks", *x_ticks),
        m.div("x-title", x.title),
    )


def numbered_axis(title: object, count: int) -> Axis:
    """An x axis for `count` columns that are numbered from 1."""
    round_numbers = [value for value in Axis(title=title, most=count).tick_values() if value > 1 and value % 1 == 0]
    return Axis(title=title, least=0.5, most=count + 0.5, ticks=[1, *round_numbers])


def columns(stacks: Sequence[Mapping[str, float]], *, y: Axis, current: int | None = None) -> Markup:
    """Stacked columns, each given as sizes by the name of their colour. All but the `current` one are paler."""
    drawn = []
    for index, stack in enumerate(stacks):
        pale = ' class="pale"' if current is not None and index != current else ""
        drawn.append(f"<span{pale}>")
        for colour, size in stack.items():
            if size > 0:
                drawn.append(f'<i class="c-{colour}" style="height:{100 * size / y.most:.1f}%"></i>')
        drawn.append("</span>")
    return m.div("stacks", Markup("".join(drawn)))


def lines(series: Sequence[Series], *, x: Axis, y: Axis) -> Markup:
    """A line for each series, with its name at its end."""
    paths = []
    names = []
    for line in series:
        points = " ".join(f"{x.place(across):.1f},{100 - y.place(up):.1f}" for across, up in line.points)
        if line.shaded and line.points:
            left, right = x.place(line.points[0][0]), x.place(line.points[-1][0])
            paths.append(f'<polygon class="area c-{line.colour}" points="{left:.1f},100 {points} {right:.1f},100"/>')
        paths.append(f'<polyline class="c-{line.colour}" points="{points}"/>')
        if line.name and line.points:
            names.append(pin(line.name, line.points[-1], x=x, y=y, colour=line.colour))
    picture = f'<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">{"".join(paths)}</svg>'
    return Markup(picture) + m.join(names)


def pin(label: object, point: tuple[float, float], *, x: Axis, y: Axis, colour: str = "history") -> Markup:
    """A dot with a label, which stands on the side that has more room."""
    left, bottom = x.place(point[0]), y.place(point[1])
    side = "to-left" if left > 50 else "to-right"
    return m.div(f"pin {side} c-{colour}", m.tag("span", "", label), style=f"left:{left:.1f}%;bottom:{bottom:.1f}%")


def level(value: float, label: object, *, y: Axis) -> Markup:
    """A labelled horizontal line, such as a limit."""
    return m.div("limit-line", m.tag("span", "", label), style=f"bottom:{y.place(value):.1f}%")


def band(low: float, high: float, label: object, *, y: Axis) -> Markup:
    """A labelled range of values, shaded across the whole chart."""
    bottom, top = y.place(low), y.place(high)
    return m.div("band", m.tag("span", "", label), style=f"bottom:{bottom:.1f}%;height:{top - bottom:.1f}%")


class Bar(NamedTuple):
    name: object
    #: By the name of each colour.
    sizes: Mapping[str, float]
    #: Written at its end.
    value: object


def bars(rows: Sequence[Bar], *, title: object, most: float) -> Markup:
    """Horizontal bars, each with its name and its value. `title` says what their length measures."""
    drawn = []
    for row in rows:
        segments = []
        for colour, size in row.sizes.items():
            if size > 0:
                segments.append(m.tag("i", f"c-{colour}", style=f"width:{m.percent(size, most)}"))
        drawn += [m.div("name", row.name), m.div("track", *segments), m.tag("b", "", m.number(row.value))]
    return m.div("bar-chart", *drawn, m.div("x-title", title))
