"""A conversation cut into blocks for one model's tokenizer, and that conversation as it stood at any earlier point."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import attrgetter
from typing import Any

from ctxlab.core.conversation import RESULT_ROLES, ROLES, Conversation, Message, Source
from ctxlab.core.errors import CtxlabError, message_index
from ctxlab.core.unconverted import unconverted_in
from ctxlab.core.workspace import Workspace
from ctxlab.tokens.blocks import Block, Entry, tokens_of
from ctxlab.tokens.counter import TokenCounter


@dataclass(frozen=True, eq=False)
class CountedConversation:
    """A conversation cut into blocks for one model. Sweeps and replays share its blocks, and so their counts."""

    #: The request's fields other than its messages, such as `tools`.
    request: Mapping[str, Any]
    counter: TokenCounter
    blocks: list[Block]
    #: Where in `blocks` the system messages are, and where the user's messages are.
    systems: list[int]
    users: list[int]
    #: What policies work out from the conversation. Its earlier and later states share it.
    workspace: Workspace = field(default_factory=Workspace, repr=False)
    _schemas: dict[bool, int] = field(default_factory=dict, repr=False)
    #: The request that it was converted from, if it was.
    source: Source | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        conversation: Conversation,
        counter: TokenCounter,
        *,
        earlier: "CountedConversation | None" = None,
        unchanged: int = 0,
    ) -> "CountedConversation":
        """With `earlier`, reuse the work on its first `unchanged` messages, which the conversation still has."""
        counter = counter.for_request(conversation.request)
        chat = cls(conversation.request, counter, blocks=[], systems=[], users=[], source=conversation.source)
        if earlier and earlier.counter is counter:
            chat = earlier._continued(conversation, unchanged)
        blocks = chat.blocks
        start = blocks[-1].end if blocks else 0
        for index in range(start, len(conversation.messages)):
            message = conversation.messages[index]
            role = _checked_role(message, index)
            if blocks and blocks[-1].role == "assistant":
                continues_answer = role == "assistant" and conversation.source and _awaits_server(blocks[-1])
                # Results are paired with their call by position, because real logs reuse call ids.
                if role in RESULT_ROLES or continues_answer:
                    blocks[-1].messages.append(message)
                    continue
            block = Block(
                [message], counter, index=index, position=len(blocks), numbered_before=index - len(chat.systems)
            )
            if block.is_system:
                chat.systems.append(len(blocks))
            elif role == "user":
                chat.users.append(len(blocks))
            blocks.append(block)
        return chat

    def _continued(self, conversation: Conversation, unchanged: int) -> "CountedConversation":
        """The blocks that are certain to stay as they are, ready for more to be added."""
        # A block that ends just where the changes begin may yet get another result.
        kept = self.first(bisect_left(self.blocks, unchanged, key=attrgetter("end")))
        # Nothing in the workspace depends on the last block, but it may depend on any other.
        workspace = self.workspace if len(kept.blocks) >= len(self.blocks) - 1 else Workspace()
        schemas = self._schemas if conversation.request == self.request else {}
        return replace(
            kept, request=conversation.request, source=conversation.source, workspace=workspace, _schemas=schemas
        )

    @property
    def length(self) -> int:
        """How many numbered messages it has."""
        if not self.blocks:
            return 0
        return self.blocks[-1].last_number

    @property
    def question(self) -> Block | None:
        """The user's last message."""
        if not self.users:
            return None
        return self.blocks[self.users[-1]]

    @property
    def compacted(self) -> int:
        """How many blocks there are up to and with the provider's own compaction. Nothing may disturb them."""
        if self.source is None or self.source.compaction is None:
            return 0
        return bisect_right(self.blocks, self.source.compaction, key=attrgetter("index"))

    @property
    def entries(self) -> list[Entry]:
        """Every message, in order."""
        entries = []
        for block in self.blocks:
            entries.extend(block.entries)
        return entries

    @property
    def tokens(self) -> int:
        """The tokens of the whole request, with nothing dropped."""
        return self.counter.start + self.schemas(system=bool(self.systems)) + tokens_of(self.blocks)

    def count_ahead(self) -> None:
        """Count every block now, so that `counted_ahead` can answer for each earlier state of the conversation."""
        totals: list[int] = self.workspace.keep(accumulate, list)
        # The last block is left out, because more of its results may still arrive.
        totals[:] = accumulate((block.tokens for block in self.blocks[:-1]), initial=0)

    @property
    def counted_ahead(self) -> int | None:
        """The tokens of all the blocks, with no need to add them up. None unless `count_ahead` has covered them."""
        totals: list[int] = self.workspace.keep(accumulate, list)
        if not 0 < len(self.blocks) <= len(totals):
            return None
        return totals[len(self.blocks) - 1] + self.blocks[-1].tokens

    @property
    def estimates(self) -> list[str]:
        """A sentence for each kind of thing in the request whose tokens could only be estimated."""
        return self.counter.estimates(self.request, [entry.message for entry in self.entries])

    def schemas(self, *, system: bool) -> int:
        """The tokens of the tools, the response format and hidden prompts, with or without a system message."""
        if system not in self._schemas:
            self._schemas[system] = self.counter.schemas(self.request, system=system)
        return self._schemas[system]

    def position_of_index(self, index: int) -> int:
        """Where in `blocks` the message with this index is. A negative index counts from the end."""
        index = message_index(index, count=self.blocks[-1].end)
        return bisect_right(self.blocks, index, key=attrgetter("index")) - 1

    def first(self, blocks: int) -> "CountedConversation":
        """The conversation as it stood when it had this many blocks."""
        systems = self.systems[: bisect_left(self.systems, blocks)]
        users = self.users[: bisect_left(self.users, blocks)]
        return CountedConversation(
            self.request, self.counter, self.blocks[:blocks], systems, users, self.workspace, self._schemas, self.source
        )

    def upto(self, number: int) -> "CountedConversation":
        """The conversation as it stood when message `number` had just arrived."""
        whole_blocks = bisect_right(self.blocks, number, key=lambda block: block.last_number)
        if whole_blocks == len(self.blocks) or number not in self.blocks[whole_blocks].numbers:
            return self.first(whole_blocks)
        # That message is inside a block: it is a tool call, or a result that other results follow.
        chat = self.first(whole_blocks + 1)
        last = chat.blocks[-1]
        arrived = last.numbers.index(number) + 1
        chat.blocks[-1] = last.rewritten(last.messages[:arrived])
        return chat


def _awaits_server(block: Block) -> bool:
    """Whether the provider has begun to run a tool of its own, whose result will come in a later answer."""
    waiting = set()
    for message in block.messages:
        for item in unconverted_in(message):
            waiting.add(item.opens)
            waiting.discard(item.closes)
    return any(waiting)


def _checked_role(message: Message, index: int) -> str:
    try:
        role: str = message["role"]
        if role in ROLES:
            return role
    except (KeyError, TypeError, IndexError):
        raise CtxlabError(f'Entry {index + 1} of the chat is not a dict with a "role".') from None
    raise CtxlabError(f"Entry {index + 1} of the chat has the role {role!r:.40}. Roles are {', '.join(sorted(ROLES))}.")
