"""The calls of a log, each with the messages that it was really sent."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter

from ctxlab.core.budget import Section
from ctxlab.core.conversation import Conversation, Usage
from ctxlab.core.errors import CtxlabError, whole_number
from ctxlab.formats.scenario import Scenario
from ctxlab.tokens.blocks import Block, Entry
from ctxlab.tokens.counted import CountedConversation


@dataclass(frozen=True, eq=False)
class History:
    """The messages that calls were sent from one of the log's compactions to the next."""

    conversation: Conversation
    chat: CountedConversation
    #: For each of its numbered messages, the number that it has in the whole log.
    numbers: Sequence[int]


@dataclass(frozen=True, eq=False)
class LoggedCall:
    #: From 1.
    number: int
    #: The number in the log of the last message before it, and how many messages the log had by then.
    after: int
    end: int
    #: None for a last call that the log has no answer to.
    answer: Block | None
    usage: Usage | None
    history: History = field(repr=False)
    #: How many of the history's blocks it was sent.
    blocks: int
    #: True for the first call after a compaction.
    is_compacted: bool

    @property
    def chat(self) -> CountedConversation:
        """The request, before any trimming."""
        return self.history.chat.first(self.blocks)

    @property
    def conversation(self) -> Conversation:
        """The same request, as a conversation of its own."""
        whole = self.history.conversation
        return replace(whole, messages=whole.messages[: self.chat.blocks[-1].end], usage={}, side_usage=())


@dataclass(frozen=True, eq=False)
class Log:
    """A whole chat, and the calls that were made in it.

    >>> from ctxlab.formats.scenario import builtin
    >>> log = Log.of(builtin("billing"))
    >>> len(log.calls), log.call(2).after
    (20, 3)
    """

    scenario: Scenario
    calls: list[LoggedCall]

    @classmethod
    def of(cls, scenario: Scenario) -> "Log":
        conversation, chat = scenario.conversation, scenario.chat
        if not chat.blocks:
            raise CtxlabError("The chat has no messages.")
        # A history ends where the next summary stands.
        ends = [*(compaction.index for compaction in conversation.compactions), len(conversation.messages)]
        histories: dict[int, History] = {}
        calls: list[LoggedCall] = []
        for point in _call_points(chat):
            before = chat.blocks[point - 1]
            history_end = ends[bisect_left(ends, before.end)]
            if history_end not in histories:
                histories[history_end] = _history(conversation, chat, end=history_end)
            history = histories[history_end]
            sent = len(history.conversation.messages) - (history_end - before.end)
            call = LoggedCall(
                number=len(calls) + 1,
                after=before.last_number,
                end=before.end,
                answer=chat.blocks[point] if point < len(chat.blocks) else None,
                usage=conversation.usage.get(before.end),
                history=history,
                blocks=bisect_left(history.chat.blocks, sent, key=attrgetter("index")),
                is_compacted=bool(calls) and history is not calls[-1].history,
            )
            calls.append(call)
        if not calls:
            raise CtxlabError("The chat holds no call to a model: nothing comes before its only answer.")
        return cls(scenario, calls)

    @property
    def conversation(self) -> Conversation:
        return self.scenario.conversation

    @property
    def chat(self) -> CountedConversation:
        return self.scenario.chat

    @property
    def largest(self) -> int:
        """The tokens of the largest prompt."""
        return max(self.sizes)

    @property
    def usages(self) -> list[Usage]:
        """All that the log was billed for, calls outside the chat included."""
        return [*self.conversation.usage.values(), *self.conversation.side_usage]

    def __reduce__(self) -> tuple[object, ...]:
        """A tokenizer cannot be pickled, so another process finds the calls for itself."""
        return Log.of, (self.scenario,)

    def call(self, number: int | None = None) -> LoggedCall:
        """The call with this number, or else the last."""
        if number is None:
            return self.calls[-1]
        return self.calls[whole_number("The call", number, least=1, most=len(self.calls)) - 1]

    def call_before(self, message: int) -> LoggedCall:
        """The latest call before the message with this number. If that is an answer, this call wrote it."""
        return self.calls[max(bisect_left(self.calls, message, key=attrgetter("after")) - 1, 0)]

    def is_unsent(self, call: LoggedCall) -> bool:
        """Whether this is a last call that was never made: it has no answer, in a log that records what it paid."""
        return call.answer is None and call.usage is None and bool(self.conversation.usage)

    @cached_property
    def sections(self) -> list[dict[Section, int]]:
        """Each call's tokens by section, untrimmed, found in one pass. What the log leaves out counts as rules."""
        sections = []
        for call in self.calls:
            chat = call.history.chat
            if call.number == 1 or call.is_compacted:
                running: Counter[Section] = Counter({Section.RULES: self.unlogged})
                running[Section.TOOLS] = chat.schemas(system=bool(chat.systems))
                counted = question = 0
            for block in chat.blocks[counted : call.blocks]:
                for entry in block.entries:
                    running[_section_of(entry)] += entry.tokens
                if block.role == "user":
                    question = block.tokens
            counted = call.blocks
            sizes = {section: running[section] for section in Section}
            # The user's latest message is this call's question. It becomes history when the next one arrives.
            sizes[Section.HISTORY] -= question
            sizes[Section.QUESTION] = question + chat.counter.start
            sections.append(sizes)
        return sections

    @cached_property
    def sizes(self) -> list[int]:
        """The tokens of each call, with what the log leaves out."""
        return [sum(sections.values()) for sections in self.sections]

    @cached_property
    def unlogged(self) -> int:
        """The tokens that every call was billed for but the log leaves out, such as a system prompt and tools.

        They are sized at the first call with recorded usage, where an error in counting the messages matters least.
        """
        for call in self.calls:
            if call.usage and call.usage.input:
                return max(call.usage.input - call.chat.tokens, 0)
        return 0


def _call_points(chat: CountedConversation) -> list[int]:
    """How many blocks the chat had at each call: before every answer, and at the end if one is due."""
    points = [at for at, block in enumerate(chat.blocks) if at and block.role == "assistant"]
    if chat.blocks[-1].role != "assistant" or len(chat.blocks[-1].messages) > 1:
        points.append(len(chat.blocks))
    return points


def _history(conversation: Conversation, chat: CountedConversation, *, end: int) -> History:
    if not conversation.compactions:
        return History(conversation, chat, range(1, chat.length + 1))
    indexes = conversation.carried(before=end)
    messages = [conversation.messages[index] for index in indexes]
    carried = Conversation(messages, request=conversation.request, title=conversation.title)
    numbers = []
    for index in indexes:
        block = chat.blocks[chat.position_of_index(index)]
        if not block.is_system:
            numbers.append(block.numbers[index - block.index])
    return History(carried, CountedConversation.of(carried, chat.counter), numbers)


def _section_of(entry: Entry) -> Section:
    if entry.number is None:
        return Section.RULES
    if entry.is_result:
        return Section.TOOL_RESULTS
    return Section.HISTORY
