"""Vocabularies, splitting and request counting."""

from ctxlab.tokens.catalogue import counter_for, is_offline, tokenizer_for
from ctxlab.tokens.counter import Counter
from ctxlab.tokens.pieces import Piece, split
from ctxlab.tokens.vocabulary import VOCABULARIES

__all__ = ["VOCABULARIES", "Counter", "Piece", "counter_for", "is_offline", "split", "tokenizer_for"]
