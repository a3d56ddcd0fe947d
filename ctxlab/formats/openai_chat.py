"""OpenAI Chat Completions: a list of messages, a request body or a line of a fine-tuning file."""

from collections.abc import Mapping
from typing import Any

from ctxlab.core.conversation import RESULT_ROLES, Conversation, Message, calls_of, text_of
from ctxlab.formats.builder import as_text, role_of
from ctxlab.formats.usage import from_billed
from ctxlab.tokens.non_text import COUNTED_FIELDS

NAME = "OpenAI Chat Completions"


def matches(document: Mapping[str, Any]) -> bool:
    """Whether the document has a list of `messages`, whatever is in it."""
    return isinstance(document.get("messages"), list | tuple)


def is_certain(document: Mapping[str, Any]) -> bool:
    """Whether it has a tool call in this format's own spelling. That spares asking every other reader."""
    if not matches(document):
        return False
    for message in document["messages"]:
        if not isinstance(message, dict) or "role" not in message:
            return False
        if "tool_calls" in message:
            return True
        if "content" not in message:
            return False
    return False


def read(document: Mapping[str, Any]) -> Conversation:
    """The messages that are not empty, each with all its fields.

    >>> read({"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": ""}]}).messages
    [{'role': 'user', 'content': 'Hi'}]
    """
    messages = []
    if system := document.get("system"):
        messages.append({"role": "system", "content": system})
    # Beside the messages may stand what each reply was billed, by its index in the file.
    billed = document.get("billed") or {}
    usage = {}
    empty = 0
    for index, given in enumerate(document["messages"]):
        message = {**given, "role": role_of(given["role"])}
        if message["role"] in RESULT_ROLES and not isinstance(message.get("content"), str | list):
            message["content"] = as_text(message.get("content"))
        if _is_empty(message):
            empty += 1
            continue
        if message["role"] == "assistant" and str(index) in billed:
            usage[len(messages)] = from_billed(billed[str(index)])
        messages.append(message)
    request = {key: value for key, value in document.items() if key not in ("messages", "title", "system", "billed")}
    models = [record["model"] for record in billed.values() if record.get("model")]
    if models:
        request.setdefault("model", models[0])
    skipped = (f"Skipped empty messages ({empty:,}).",) if empty else ()
    title = str(document.get("title") or "")
    usage = {index: call for index, call in usage.items() if call.input}
    return Conversation(messages, request=request, title=title, skipped=skipped, usage=usage)


def _is_empty(message: Message) -> bool:
    """Whether nothing in it would be counted. A result is never empty, because its call needs it."""
    has_text = text_of(message).strip()
    has_calls = calls_of(message)
    has_parts = isinstance(message.get("content"), list) and message["content"]
    has_other_fields = any(message.get(field) for field in COUNTED_FIELDS)
    return not (has_text or has_calls or has_parts or has_other_fields or message["role"] in RESULT_ROLES)
