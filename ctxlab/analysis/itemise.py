"""A request's tokens, item by item: the text that you see, and the tokens that you do not."""

from collections import Counter
from typing import NamedTuple

from ctxlab.core.conversation import calls_of, text_of
from ctxlab.policies.quoting.shorten_text import without_base64
from ctxlab.tokens.blocks import Entry
from ctxlab.tokens.counted import CountedConversation
from ctxlab.tokens.counter import TokenCounter
from ctxlab.tokens.guesses import Guess, total
from ctxlab.tokens.schemas import format_text, tools_text


class Item(NamedTuple):
    what: str
    tokens: int
    #: True for tokens that are billed although a chat window does not show them.
    hidden: bool
    text: str = ""


def itemise(chat: CountedConversation) -> list[Item]:
    """Everything that takes tokens in the request, in order. The items sum to the request's count.

    >>> from ctxlab.fitting.api import prepare
    >>> for item in itemise(prepare([{"role": "user", "content": "hi"}])):
    ...     print(item.tokens, item.what)
    4 message markers
    1 user text
    3 markers that start the reply
    """
    style = chat.counter.tool_rules.style
    schema_text = f"{tools_text(chat.request, style)}\n{format_text(chat.request, style)}".strip()
    added_unseen = chat.counter.hidden(chat.request)
    schema_tokens = chat.schemas(system=bool(chat.systems)) - total(added_unseen)
    items = [Item("tool schemas and response format", schema_tokens, hidden=True, text=schema_text)]
    items.extend(map(_item_of_guess, added_unseen))
    for entry in chat.entries:
        items.extend(_items_of_message(entry, chat.counter))
    items.append(Item("markers that start the reply", chat.counter.start, hidden=True, text="assistant"))
    return [item for item in items if item.tokens]


def _items_of_message(entry: Entry, counter: TokenCounter) -> list[Item]:
    text = text_of(entry.message)
    calls = calls_of(entry.message)
    call_tokens = sum(counter.text(call.name) + counter.text(call.arguments) for call in calls)
    call_text = " ".join(f"{call.name}({call.arguments})" for call in calls)
    content = [
        Item(f"{entry.role} text", counter.text(text), hidden=False, text=text),
        Item("tool calls", call_tokens, hidden=True, text=call_text),
        *map(_item_of_guess, counter.non_text(entry.message)),
    ]
    marker_tokens = entry.tokens - sum(item.tokens for item in content)
    return [Item("message markers", marker_tokens, hidden=True, text=entry.role), *content]


def _item_of_guess(guess: Guess) -> Item:
    return Item(f"{guess.what} (estimate)", guess.tokens, hidden=True, text=guess.how)


def base64_warnings(chat: CountedConversation) -> list[str]:
    """A sentence for each message that sends base64 as text, which is billed in full although no model can read it.

    >>> from ctxlab.fitting.api import prepare
    >>> base64_warnings(prepare([{"role": "user", "content": "Only words."}]))
    []
    """
    warnings = []
    for entry in chat.entries:
        readable = without_base64(entry.text)
        if readable != entry.text:
            wasted = chat.counter.text(entry.text) - chat.counter.text(readable)
            warnings.append(
                f"{entry.label.capitalize()} has about {wasted:,} tokens of base64 as text. "
                "Send it as an image or a file, or leave it out."
            )
    return warnings


def totals(items: list[Item]) -> dict[str, int]:
    """The tokens of each kind of item, in order of first appearance.

    >>> totals([Item("user text", 5, hidden=False), Item("user text", 2, hidden=False)])
    {'user text': 7}
    """
    tokens: Counter[str] = Counter()
    for item in items:
        tokens[item.what] += item.tokens
    return dict(tokens)
