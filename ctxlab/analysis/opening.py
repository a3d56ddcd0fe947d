"""What a chat needs before it can be explored: a budget to open on, and facts to track."""

from collections.abc import Mapping

from ctxlab.analysis.own_messages import as_facts, own_messages
from ctxlab.core.conversation import Conversation
from ctxlab.fitting.pipeline import floor
from ctxlab.formats.scenario import Scenario

#: The lessons highlight each fact, so they track few, and only short ones.
MOST_FACTS = 12
_MOST_OWN_MESSAGES = 4
_LONGEST_OWN_MESSAGE = 500

_LARGEST_REPLY = 1000
#: The names that the providers give to the limit on a reply, and the fields in which Gemini nests it.
_REPLY_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens", "maxOutputTokens")
_NESTED_SETTINGS = ("generationConfig", "generation_config", "config")
_LARGEST_REPLY_LIMIT = 1_000_000


def with_opening_budget(scenario: Scenario) -> Scenario:
    """Give a chat that brings no budget one that holds about half of it, so that policies have something to drop.

    >>> from ctxlab.formats.scenario import builtin
    >>> scenario = with_opening_budget(Scenario(builtin("billing").conversation, window=1_000_000))
    >>> scenario.window < scenario.chat.tokens
    True
    """
    if scenario.stored:
        return scenario
    halfway = (floor(scenario.chat) + scenario.chat.tokens) // 2
    reply = reply_limit(scenario.conversation) or min(_LARGEST_REPLY, round_to_digits(halfway / 8, digits=1))
    # The extra 5% makes up for a window that is rounded down.
    window = round_to_digits((halfway + reply) * 1.05, digits=2)
    return scenario.with_changes(window=window, reply=reply, margin=0, stored=True)


def reply_limit(conversation: Conversation) -> int | None:
    """The most that the request lets the model write, if it says.

    >>> reply_limit(Conversation([], request={"generationConfig": {"maxOutputTokens": 500}}))
    500
    """
    request = conversation.request
    for settings in (request, *(request.get(key) for key in _NESTED_SETTINGS)):
        for key in _REPLY_LIMITS:
            limit = settings.get(key) if isinstance(settings, Mapping) else None
            if type(limit) is int and 0 < limit <= _LARGEST_REPLY_LIMIT:
                return limit
    return None


def with_own_facts(scenario: Scenario) -> Scenario:
    """Give a chat that names no facts a few of the person's own messages to track.

    >>> from ctxlab.formats import typed
    >>> chat = typed.read("User: Locker 4417.\\nAssistant: Fine.\\nUser: Which one?\\nAssistant: It is 4417.")
    >>> [fact.name for fact in with_own_facts(Scenario(chat)).facts]
    ['message 1', 'message 3']
    """
    if scenario.facts:
        return scenario
    short = [entry for entry in own_messages(scenario) if len(entry.text) <= _LONGEST_OWN_MESSAGE]
    return scenario.with_changes(facts=tuple(as_facts(short, most=_MOST_OWN_MESSAGES)))


def window_range(scenario: Scenario) -> tuple[int, int]:
    """The window that holds only what is pinned, and the window that holds the whole chat."""
    held_back = scenario.reply + scenario.margin
    return floor(scenario.chat) + held_back, scenario.chat.tokens + held_back


def round_to_digits(size: float, *, digits: int) -> int:
    """Round to a whole number with at most this many significant digits.

    >>> round_to_digits(12_345, digits=2)
    12000
    """
    return int(float(f"{size:.{digits}g}"))
