"""The learner's text as tokens, inside a small window."""

import re
from itertools import chain

from ctxlab.course.pictures import markup as m
from ctxlab.course.pictures import stage
from ctxlab.course.scene import Choice, Picture, Setting, Text, scene
from ctxlab.course.scenes.tokens.chips import chips, shared_note
from ctxlab.course.words import Words
from ctxlab.tokens import VOCABULARIES, split
from ctxlab.tokens.pieces import cut_at

VOCABULARY = Choice(default="o200k_base", options=list(VOCABULARIES))


@scene(
    text=Text(default=""),
    vocabulary=VOCABULARY,
    show=Choice(default="text", options=["text", "ids", "bytes"]),
    window=Setting(default=30),
    table=Setting(default=[]),
)
def splitter(words: Words, *, text: str, vocabulary: str, show: str, window: int, table: list[list[str]]) -> Picture:
    """The pieces that fit in the window, and under it those that do not.

    `table` is what the text must still say: the names of some fields, and then a row of values for each record.
    """
    pieces = split(text, vocabulary)
    inside, outside = cut_at(pieces, tokens=window)
    tokens = sum(len(piece.ids) for piece in pieces)
    missing = [value for value in chain.from_iterable(table) if _place_of(value, text) < 0]
    is_mixed_up = not missing and _is_mixed_up(table[1:], text)
    figures = {
        "tokens": tokens,
        "words": len(text.split()),
        "characters": len(text),
        "over": max(tokens - window, 0),
        "missing": len(missing),
        "mixed_up": is_mixed_up,
    }

    drawn = [stage.frame(chips(words, inside, vocabulary=vocabulary, show=show))]
    if outside:
        spilled = chips(words, outside, vocabulary=vocabulary, show=show)
        drawn.append(m.div("spilled", m.mark(False, words("splitter.outside")), spilled))
    if missing:
        caption = words("splitter.missing", names=missing)
    elif is_mixed_up:
        caption = words("splitter.mixed_up")
    else:
        caption = words("splitter.over" if outside else "splitter.fits", **figures)
    classes = "tok-window tok-compact" if table else "tok-window"
    picture = stage.side(words("splitter.title", window=window), *drawn, shared_note(words, pieces), classes=classes)
    return Picture(picture + m.div("tok-result", m.caption(caption)), figures)


def _place_of(word: str, text: str) -> int:
    """Where the text first has this as a whole word, or -1."""
    found = re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text)
    return found.start() if found else -1


def _is_mixed_up(records: list[list[str]], text: str) -> bool:
    """Whether set out by row or by column, the values of every field must come in the same order of records."""
    orders = set()
    for values in zip(*records, strict=True):
        by_place = sorted((_place_of(value, text), record) for record, value in enumerate(values))
        orders.add(tuple(record for _, record in by_place))
    return len(orders) > 1
