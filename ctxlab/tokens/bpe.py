"""Byte-pair encoding, written to be read: join the commonest adjacent pair, again and again."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

# As in real tokenizers, no merge crosses from one word into the next.
_WORD = re.compile(r" ?\w+| ?[^\w\s]+|\s")


class Merge(NamedTuple):
    #: The pair that was joined, and how often it occurred. Empty before the first merge.
    pair: tuple[str, ...]
    times: int
    #: The whole text after it.
    pieces: list[str]


def learn(text: str, most: int = 40) -> Iterator[Merge]:
    """Starts from characters, where a real tokenizer starts from bytes. Ends when no pair repeats."""
    words = [list(word) for word in _WORD.findall(text)]
    yield Merge((), 0, [piece for word in words for piece in word])
    for _ in range(most):
        pairs = Counter(pair for word in words for pair in pairwise(word)).most_common(1)
        if not pairs or pairs[0][1] < 2:
            return
        pair, times = pairs[0]
        words = [_joined(word, pair) for word in words]
        yield Merge(pair, times, [piece for word in words for piece in word])


def _joined(word: list[str], pair: tuple[str, str]) -> list[str]:
    pieces: list[str] = []
    for piece in word:
        if pieces and (pieces[-1], piece) == pair:
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces
