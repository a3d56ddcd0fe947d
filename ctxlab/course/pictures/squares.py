"""A large context window, drawn as a grid of coloured squares."""

import math
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from ctxlab.course.pictures import markup as m
from ctxlab.course.words import Words


def frame(words: Words, sizes: Mapping[str, int], *, window: int, per_square: int, across: int = 20) -> Markup:
    """The frame at a large size: a grid with a square for every `per_square` tokens, filled in the order of `sizes`.

    What does not fit is drawn below the frame. `sizes` is by the name of each colour.
    """
    cells: list[str] = []
    filled = 0
    for colour, tokens in sizes.items():
        filled += tokens
        # Rounding the running total keeps the whole right, and whatever is there at all gets a square.
        count = max(round(filled / per_square) - len(cells), 1 if tokens > 0 else 0)
        cells += [colour] * count
    room = math.ceil(window / per_square)
    if filled <= window:
        cells = cells[:room]
    inside = cells[:room] + ["free"] * (room - len(cells))
    style = f"--across:{across}"
    drawn = m.div("frame squares", _cells(inside), style=style)
    if len(cells) > room:
        drawn += m.div("squares spilled", _cells(cells[room:]), style=style)
    return drawn + m.tag("small", "", words("stage.square", tokens=per_square))


def legend(words: Words, sizes: Mapping[str, int]) -> Markup:
    """Each colour that has any tokens, with its name from `[words.colour]` and its size."""
    labels = {}
    for colour, tokens in sizes.items():
        if tokens > 0:
            labels[colour] = words(f"colour.{colour}") + " " + m.tag("b", "", m.number(tokens))
    return m.legend(labels)


def _cells(colours: Sequence[str]) -> Markup:
    return Markup("".join(f'<i class="c-{colour}"></i>' for colour in colours))
