"""Vocabularies, splitting and request counting."""

from ctxlab.tokens.counter import Counter, counter_for

__all__ = ["Counter", "counter_for"]
