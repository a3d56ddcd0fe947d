"""Looking for a few facts in many prompts that share most of their messages."""

from collections.abc import Sequence
from functools import lru_cache, partial

from ctxlab.analysis.tracking import folded_tools
from ctxlab.core.facts import Fact, fold
from ctxlab.fitting.result import Fitted
from ctxlab.fitting.turns import Joined
from ctxlab.tokens.blocks import Block
from ctxlab.tokens.counted import CountedConversation

#: Policies write new notes and shortened messages at every call. This many of their texts are remembered.
_MOST_TEXTS = 2000


class Search:
    """Reads each message of the chat once. Facts are given by their index."""

    def __init__(self, facts: Sequence[Fact], chats: Sequence[CountedConversation]) -> None:
        self._in_text = lru_cache(_MOST_TEXTS)(partial(_facts_in, facts))
        self._in_tools = self._in_text(folded_tools(chats[0]))
        self._in_block: dict[Block, frozenset[int]] = {}
        for chat in chats:
            for block in chat.blocks:
                if block not in self._in_block:
                    self._in_block[block] = self.in_block(block)
        self._own_blocks = set(self._in_block)
        self._holders = {block for block, facts in self._in_block.items() if facts}

    def in_block(self, block: Block) -> frozenset[int]:
        if block in self._in_block:
            return self._in_block[block]
        if isinstance(block, Joined):
            return frozenset().union(*map(self.in_block, block.members))
        return frozenset().union(*map(self._in_text, block.texts))

    def in_prompt(self, fitted: Fitted) -> frozenset[int]:
        # Nearly all turns are the chat's own blocks, and few of those hold a fact. Sets sort them out at once.
        turns = set(fitted.turns)
        worth_reading = (turns - self._own_blocks) | (turns & self._holders)
        return self._in_tools.union(*map(self.in_block, worth_reading))

    def first_blocks(self, chat: CountedConversation) -> dict[int, int]:
        """For each fact that the chat holds, the position of the first block that does."""
        first: dict[int, int] = {}
        for position, block in enumerate(chat.blocks):
            for index in self.in_block(block):
                first.setdefault(index, position)
        return first


def _facts_in(facts: Sequence[Fact], text: str) -> frozenset[int]:
    folded = fold(text)
    return frozenset(index for index, fact in enumerate(facts) if fact.within(folded))
