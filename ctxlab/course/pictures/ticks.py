"""How a set of trials turned out, such as the ten wordings of a question: a tile for each."""

from collections.abc import Sequence

from markupsafe import Markup, escape

from ctxlab.course.pictures import markup as m


def ticks(
    outcomes: Sequence[bool | None], *, control: str = "", current: int = 0, name: str = "", titles: Sequence[str] = ()
) -> Markup:
    """A tick, a cross or a ring for each trial, numbered from 1.

    With a `control`, each tile is a button that sets that control to its number, and the `current` one is outlined.
    Where a picture has several rows for one control, give each its own `name`.
    With no control, a tile shows its entry of `titles` to a pointer that rests on it.
    """
    tiles = []
    for number, outcome in enumerate(outcomes, start=1):
        if control:
            mark = m.mark(outcome, m.tag("small", "", number))
            key = f"{control}-{name}-{number}"
            tiles.append(m.setter("", mark, key=key, pressed=number == current, **{control: number}))
        else:
            title = escape(titles[number - 1]) if titles else ""
            tiles.append(Markup(f'<div title="{title}">{m.mark(outcome)}</div>'))
    return m.div("ticks", *tiles)
