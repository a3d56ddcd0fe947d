"""The facts that an audit tracks, and the sentence in which each was said."""

from collections.abc import Sequence

from ctxlab.analysis.calls import Log
from ctxlab.analysis.own_messages import OWN, as_facts, own_messages, typed_text
from ctxlab.core.errors import CtxlabError
from ctxlab.core.facts import Fact
from ctxlab.core.words import length_of
from ctxlab.risks.redaction import redact
from ctxlab.tokens.blocks import Entry
from ctxlab.tokens.counted import CountedConversation

SYSTEM_PROMPT = "system prompt"
TASK = "task"
#: The kind of a fact that the visitor, or the command's --keep, names.
ADDED = "to keep"
#: Each fact is looked for in every prompt of every policy.
MOST_TRACKED = 100
MOST_OWN_MESSAGES = 30

#: A chat may open with greetings, commands and an agent's own notices. The task is sought in this many messages.
_OPENING_MESSAGES = 5
#: In bytes of UTF-8, which are fairer than characters to scripts that write a word with one or two.
_SHORTEST_TASK = 24


def tracked(log: Log, added: Sequence[str] = ()) -> tuple[Fact, ...]:
    """The system prompt, the task and the person's messages, then the scenario's facts, then each added text.

    >>> from ctxlab.formats import read_scenarios
    >>> [scenario] = read_scenarios(b"User: Find locker 12.")
    >>> [fact.name for fact in tracked(Log.of(scenario), added=["12"])]
    ['the task', '12']
    """
    added = list(dict.fromkeys(added))
    facts = [fact for fact in log.scenario.facts if not is_always_tracked(fact) and fact.name not in added]
    count = len(facts) + len(added)
    if count > MOST_TRACKED:
        raise CtxlabError(f"At most {MOST_TRACKED} facts can be tracked at once, and there are {count:,}.")
    own = as_facts(_later_messages(log), most=MOST_OWN_MESSAGES)
    return (*_always_tracked(log.chat), *own, *facts, *(Fact(text, (text,), kind=ADDED) for text in added))


def untracked_sentence(log: Log) -> str:
    """Empty unless the person wrote more messages than are tracked."""
    count = len(_later_messages(log))
    if count <= MOST_OWN_MESSAGES:
        return ""
    return f"Only {MOST_OWN_MESSAGES} of your {count:,} later messages are tracked, spread evenly over the chat."


def _later_messages(log: Log) -> list[Entry]:
    """The person's own messages, other than the task."""
    task = _task(log.chat)
    return [entry for entry in own_messages(log.scenario) if entry.text != task]


def is_always_tracked(fact: Fact) -> bool:
    return fact.kind in (SYSTEM_PROMPT, TASK, OWN)


def _always_tracked(chat: CountedConversation) -> list[Fact]:
    """Each counts as kept only if all of its text is."""
    texts = {SYSTEM_PROMPT: "", TASK: _task(chat)}
    if chat.systems:
        texts[SYSTEM_PROMPT] = chat.blocks[chat.systems[0]].texts[0]
    return [Fact(f"the {kind}", (text,), kind=kind) for kind, text in texts.items() if text.strip()]


def _task(chat: CountedConversation) -> str:
    opening = [chat.blocks[position] for position in chat.users[:_OPENING_MESSAGES]]
    for block in opening:
        text = typed_text(block.messages[0])
        if length_of(text) >= _SHORTEST_TASK:
            return block.texts[0]
    return opening[0].texts[0] if opening else ""


def safe_name(fact: Fact) -> str:
    """A name that may be pasted elsewhere. One that the user or a scenario file gave may hold a secret."""
    return fact.name if is_always_tracked(fact) else redact(fact.name).text


def quoted(fact: Fact, *, most: int = 70) -> str:
    """A fact's name for use in a sentence."""
    if is_always_tracked(fact):
        return fact.name
    name = " ".join(safe_name(fact).split())
    return f"“{name[:most]}…”" if len(name) > most else f"“{name}”"
