"""Terminal output in which users' text stays text."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

import click

T = TypeVar("T")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str, *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    """A bar on standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, doing, total, console=Console(stderr=True), transient=True)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Whole numbers get thousands separators and line up on the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    body = list(rows)
    table = Table(
        *(
            Column(
                name,
                overflow="fold",
                min_width=0 if at else min(max((len(str(r[0])) for r in body), default=0), 12),
                justify="right" if any(type(r[at]) is int for r in body) else "left",
            )
            for at, name in enumerate(columns)
        ),
        title=Text(printable(title)) if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
    )
    for row in body:
        table.add_row(*(Text(f"{cell:,}" if type(cell) is int else printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
