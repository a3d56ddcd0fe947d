"""Terminal output. Users' text is printed as it is written, never obeyed as escape codes or markup."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

import click

Element = TypeVar("Element")

#: Exit codes. A team's CI acts on the first, so nothing else may end with it.
FACT_LOST = 1
FAILED = 2
INTERRUPTED = 130

#: The first column names the row, so it is not squeezed below this many characters.
_FIRST_COLUMN_WIDTH = 12
#: Output to a pipe or a file has no screen to fit.
_PIPED_WIDTH = 200
#: Control codes other than tab and newline, marks that reverse the text's direction, and lone surrogates.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out control characters, which a terminal would obey.

    >>> print(printable("\x1b[2J"))
    \x1b[2J
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str, *, err: bool = False) -> None:
    """Print a line, on standard error if `err` is set."""
    click.echo(printable(text), err=err)


def estimate_mark(is_estimate: bool) -> str:
    """What follows a count, or a counter's name, that is not exact."""
    return " (an estimate)" if is_estimate else ""


def progress(items: Iterable[Element], doing: str, total: int | None = None) -> Iterable[Element]:
    """Yield the items, and show a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description=doing, total=total, console=Console(stderr=True), transient=True)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]], title: str = "") -> None:
    """Print a table. Whole numbers get thousands separators and line up on the right."""
    # rich is imported here so that `--help` and `--json` do not wait for it.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(printable(title)) if title else None, title_justify="left", box=box.SIMPLE_HEAD)
    for index, heading in enumerate(columns):
        cells = [row[index] for row in rows]
        min_width = 0
        if index == 0:
            longest = max((len(str(cell)) for cell in cells), default=0)
            min_width = min(longest, _FIRST_COLUMN_WIDTH)
        has_numbers = any(isinstance(cell, int) for cell in cells)
        table.add_column(heading, overflow="fold", min_width=min_width, justify="right" if has_numbers else "left")
    for row in rows:
        # Wrapping a cell in Text stops rich from reading [brackets] in it as markup.
        table.add_row(*[Text(_cell_text(cell)) for cell in row])
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    # Left to write for itself, rich would exit with 1 if the reader of a pipe has gone.
    console = Console(width=width)
    with console.capture() as drawn:
        console.print(table)
    click.echo(drawn.get(), nl=False)


def _cell_text(cell: object) -> str:
    return f"{cell:,}" if isinstance(cell, int) else printable(str(cell))
