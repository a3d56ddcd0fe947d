"""A quote is sent whole, with all that it needs, or not at all. A note is quotes in order, with every gap marked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from ctxlab.core.words import identifiers_in

GAP = "…"
#: A gap in which some of the person's own words were left out.
USER_GAP = f"User: {GAP}"
#: Starts every line of a passage but its first. So text inside a quote can never pass for another speaker's.
CONTINUED = "| "
#: Only this many characters of a text are searched and ranked, so that the work on one message stays bounded.
MOST_READ = 4000


@dataclass(slots=True, eq=False)
class Passage:
    """All that one speaker said in one message, or one tool call with its outcome."""

    #: "User", "Assistant", "Tool" or "Quoted", and the same with any name, as the note gives it.
    speaker: str
    label: str
    #: The position of its block in the chat, and its own among the passages of that block.
    place: tuple[int, int]
    #: The numbers of the messages that it is from.
    numbers: tuple[int, ...]
    is_last_of_block: bool = False
    quotes: list["Quote"] = field(default_factory=list)

    def add(self, text: str, *, needs: "Quote | None" = None, about: str | None = None) -> "Quote":
        order = (*self.place, len(self.quotes))
        about = (text if about is None else about)[:MOST_READ]
        self.quotes.append(Quote(text, self, order, [needs] if needs else [], about, identifiers_in(about)))
        return self.quotes[-1]


@dataclass(slots=True, eq=False)
class Quote:
    """A message, one end of a long message, a tool call with its outcome, or some fields of a record."""

    text: str
    passage: Passage
    order: tuple[int, int, int]
    #: What it would mislead without, such as its record's id or the other end of its message.
    needs: list["Quote"]
    #: The part of its text that says something, which leaves out the names of tools and keys.
    about: str
    identifiers: list[str]
    #: Whether the person wrote it, as against pasting it or letting a program send it.
    is_typed: bool = False
    #: Worked out when it is first ranked, and when it is first picked.
    terms: dict[str, float] | None = None
    tokens: int = 0


def write_quotes(
    quotes: Iterable[Quote], span: range, *, gap_between: Callable[[int, int], str], numbered: bool
) -> str:
    """The note on a span of blocks. `gap_between` gives any mark for leaving out those between two positions."""
    lines = []
    next_block, next_passage = span.start, 0
    for passage, picked in groupby(sorted(quotes, key=attrgetter("order")), key=attrgetter("passage")):
        block, place = passage.place
        skips_passages = place != next_passage if block == next_block else place > 0 or next_passage > 0
        if gap := gap_between(next_block, block + 1 if skips_passages else block):
            lines.append(gap)
        number = f"[{passage.numbers[0]}] " if numbered else ""
        text = f"\n{CONTINUED}".join(_passage_text(list(picked)).splitlines())
        lines.append(f"{number}{passage.label}: {text}")
        next_block, next_passage = (block + 1, 0) if passage.is_last_of_block else (block, place + 1)
    if gap := gap_between(next_block, span.stop):
        lines.append(gap)
    return "\n".join(lines)


def _passage_text(picked: list[Quote]) -> str:
    text = ""
    expected = 0
    has_gap = False
    for quote in picked:
        has_gap |= quote.order[2] > expected
        # Further fields of a record stay on the line that has its id. Their order says nothing, so one mark serves.
        if quote.text.startswith(", ") and quote.order[2]:
            text += quote.text
        elif quote.order[2] == 1 and quote.passage.speaker == "Tool":
            text += f" {quote.text}"
        else:
            text += f" {GAP}\n{quote.text}" if has_gap else f"\n{quote.text}"
            has_gap = False
        expected = quote.order[2] + 1
    if has_gap or expected < len(picked[0].passage.quotes):
        text += f" {GAP}"
    return text.lstrip()
