"""What the person typed, as against what an agent sends in the user's name."""

from collections.abc import Sequence

from ctxlab.core.conversation import Message, text_of
from ctxlab.core.facts import Fact
from ctxlab.core.words import length_of
from ctxlab.formats.scenario import Scenario
from ctxlab.tokens.blocks import Entry

#: The kind of a fact that is one of the person's messages.
OWN = "own message"
#: How agents begin their notices, and people their commands.
NOT_TYPED = ("<", "/", "Caveat:", "# AGENTS.md", "[Request interrupted")
#: In bytes of UTF-8. It leaves out "yes" and "continue", which mean nothing by themselves.
_SHORTEST = 10


def typed_text(message: Message) -> str:
    """The text of a user's message, or none if an agent wrote it, as its name or its start shows."""
    text = text_of(message).strip()
    if message.get("name") == "agent" or text.startswith(NOT_TYPED):
        return ""
    return text


def own_messages(scenario: Scenario) -> list[Entry]:
    """In order. Of messages with the same text, only the first is given."""
    summaries = {compaction.index for compaction in scenario.conversation.compactions}
    by_text: dict[str, Entry] = {}
    for position in scenario.chat.users:
        block = scenario.chat.blocks[position]
        text = typed_text(block.messages[0])
        is_long_enough = length_of(text) >= _SHORTEST
        if is_long_enough and block.index not in summaries:
            by_text.setdefault(text, block.entries[0])
    return list(by_text.values())


def as_facts(entries: Sequence[Entry], *, most: int) -> list[Fact]:
    """Each is named by its number, and is kept only if all of its text is. Of too many, it takes an even spread."""
    count = min(len(entries), most)
    chosen = [entries[step * len(entries) // count] for step in range(count)]
    return [Fact(entry.label, (entry.text,), kind=OWN) for entry in chosen]
