"""A conversation cut into blocks, each of which stays or goes as one and is counted once."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ctxlab.conversation import RESULT_ROLES, ROLES, SYSTEM_ROLES, Conversation, Message, readable
from ctxlab.errors import CtxlabError
from ctxlab.tokens import Counter

T = TypeVar("T")


class Block:
    """A message, or a tool call with all its results.

    Counts are taken on first use, so a policy that keeps 50 of 10,000 messages tokenises about 50.
    """

    __slots__ = ("_memo", "_tokens", "counter", "index", "messages", "number", "role")

    def __init__(self, index: int, number: int, messages: list[Message], counter: Counter) -> None:
        #: Where its first message stands in the conversation, from 0.
        self.index = index
        #: That message's number as people count: from 1, with 0 for system messages.
        self.number = number
        self.messages = messages
        self.role: str = messages[0]["role"]
        self.counter = counter
        self._tokens = -1
        self._memo: dict[object, Any] | None = None

    def memo(self, work: Callable[["Block"], T], key: Hashable = None) -> T:
        """`work(self)`, done once. Results live on the block, so users' text never enters a global cache."""
        if self._memo is None:
            self._memo = {}
        key = key or work
        if key not in self._memo:
            # Visitors share the built-in chats. If two work this out at once, both must get the same objects.
            self._memo.setdefault(key, work(self))
        result: T = self._memo[key]
        return result

    @property
    def sizes(self) -> list[int]:
        """The tokens of each message."""
        return self.memo(_sizes) if len(self.messages) > 1 else [self.tokens]

    @property
    def tokens(self) -> int:
        if self._tokens < 0:
            self._tokens = sum(self.sizes if len(self.messages) > 1 else _sizes(self))
        return self._tokens

    @property
    def texts(self) -> list[str]:
        """All that a model can read in each message."""
        return self.memo(_texts)

    def rewritten(self, messages: Sequence[Message]) -> "Block":
        """This block with some of its messages shortened, one for one."""
        return Block(self.index, self.number, list(messages), self.counter)


def _sizes(block: Block) -> list[int]:
    return block.counter.block(block.messages)


def _texts(block: Block) -> list[str]:
    return [readable(message) for message in block.messages]


@dataclass(frozen=True, eq=False)
class Chat:
    """A conversation ready for the pipeline. Sweeps and replays share its blocks, and so their counts."""

    request: Mapping[str, Any]
    counter: Counter
    blocks: list[Block]
    #: Positions in `blocks` of the system messages and of the user's messages.
    systems: list[int]
    users: list[int]
    _schemas: dict[bool, int] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, conversation: Conversation, counter: Counter) -> "Chat":
        blocks: list[Block] = []
        systems: list[int] = []
        users: list[int] = []
        for index, message in enumerate(conversation.messages):
            role = _role(message, index)
            # Results are paired by position, because real logs reuse call ids.
            if role in RESULT_ROLES and blocks and blocks[-1].role == "assistant":
                blocks[-1].messages.append(message)
            elif role in SYSTEM_ROLES:
                systems.append(len(blocks))
                blocks.append(Block(index, 0, [message], counter))
            else:
                if role == "user":
                    users.append(len(blocks))
                blocks.append(Block(index, index + 1 - len(systems), [message], counter))
        return cls(conversation.request, counter, blocks, systems, users)

    @property
    def length(self) -> int:
        """How many numbered messages it has."""
        last = self.blocks[-1] if self.blocks else None
        return last.index + len(last.messages) - len(self.systems) if last else 0

    @property
    def tokens(self) -> int:
        """The whole request, with nothing dropped."""
        overhead = self.counter.start + self.schemas(system=bool(self.systems))
        return overhead + sum(block.tokens for block in self.blocks)

    def schemas(self, *, system: bool) -> int:
        if system not in self._schemas:
            self._schemas[system] = self.counter.schemas(self.request, system=system)
        return self._schemas[system]

    def first(self, blocks: int) -> "Chat":
        """The chat as it stood when it had this many blocks."""
        systems = self.systems[: bisect_left(self.systems, blocks)]
        users = self.users[: bisect_left(self.users, blocks)]
        return Chat(self.request, self.counter, self.blocks[:blocks], systems, users, self._schemas)

    def upto(self, number: int) -> "Chat":
        """The chat as it stood when message `number` had just arrived."""
        end = next((at for at, block in enumerate(self.blocks) if block.number > number), len(self.blocks))
        chat = self.first(end)
        if chat.length > number:
            last = chat.blocks[-1]
            chat.blocks[-1] = last.rewritten(last.messages[: number - last.number + 1])
        return chat


def _role(message: Message, index: int) -> str:
    try:
        role: str = message["role"]
        if role in ROLES:
            return role
    except (KeyError, TypeError, IndexError):
        raise CtxlabError(f'Entry {index + 1} of the chat is not a dict with a "role".') from None
    raise CtxlabError(f"Entry {index + 1} of the chat has the role {role!r:.40}. Roles are {', '.join(sorted(ROLES))}.")
