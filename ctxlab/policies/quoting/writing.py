"""Picked units set out as text: oldest first, each quote under its speaker, and every gap marked."""

from collections.abc import Iterable
from itertools import groupby

from ctxlab.policies.quoting.units import Line, Unit

GAP = "…"
#: Starts every line of a quote but its first. So text inside a quote can never pass for another speaker's.
CONTINUED = "| "
EARLIER = "Quotes from earlier messages; … marks gaps"
RECALLED = "Quotes from earlier messages that may bear on the next one. … marks what is left out."
HEADERS = (EARLIER, RECALLED)


def write_quotes(units: Iterable[Unit], *, numbered: bool = False) -> str:
    """With `numbered`, each quote starts with the number of its message."""
    quotes = []
    previous: Unit | None = None
    ordered = sorted(units, key=lambda unit: unit.order)
    for passage, grouped in groupby(ordered, key=lambda unit: unit.line.passage):
        picked = list(grouped)
        if previous and previous.line.passage.units[-1].order + 1 < passage.units[0].order:
            quotes.append(GAP)
        number = f"[{picked[0].number}] " if numbered else ""
        text = f"\n{CONTINUED}".join(_passage_text(picked).splitlines())
        quotes.append(f"{number}{passage.speaker}: {text}")
        previous = picked[-1]
    return "\n".join(quotes)


def _passage_text(picked: list[Unit]) -> str:
    all_units = picked[0].line.passage.units
    text = ""
    # The first unit that has been neither written nor marked as left out.
    next_order = all_units[0].order
    for position, (line, grouped) in enumerate(groupby(picked, key=lambda unit: unit.line)):
        if line.follows_call:
            text += " returned: " if position == 1 else "\nreturned: "
        else:
            if position:
                text += "\n"
            if line.units[0].order > next_order:
                text += f"{GAP} "
        text += _line_text(line, list(grouped))
        next_order = line.units[-1].order + 1
    if next_order <= all_units[-1].order:
        text += f" {GAP}"
    return text


def _line_text(line: Line, picked: list[Unit]) -> str:
    pieces = []
    next_order = line.units[0].order
    is_record = bool(line.closing)
    for unit in picked:
        # The fields of a record have no order that matters, so one mark at the end covers them all.
        if unit.order > next_order and not is_record:
            pieces.append(GAP)
        if unit.text:
            pieces.append(unit.text)
        next_order = unit.order + 1
    if next_order <= line.units[-1].order or (is_record and len(picked) < len(line.units)) or not pieces:
        pieces.append(GAP)
    return f"{line.opening}{line.separator.join(pieces)}{line.closing}"
