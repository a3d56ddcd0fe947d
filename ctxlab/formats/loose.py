"""Messages that are a speaker and a text under any usual names, such as `{"sender": "bot", "text": "Hi"}`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ctxlab.core.conversation import Conversation
from ctxlab.core.errors import CtxlabError
from ctxlab.formats import openai_chat
from ctxlab.formats.builder import known_role
from ctxlab.formats.speakers import TEXT, Speakers, UnclearSpeaker, plain, usual_role

NAME = "a list of speakers and texts"

#: The likeliest come first. Any letter case will do.
SPEAKER_KEYS = ("role", "speaker", "sender", "author", "from")
TEXT_KEYS = ("content", "text", "message", "value", "body", "utterance")
#: A message with one of these says what it holds in a provider's own way.
_OWN_FIELDS = frozenset({"tool_calls", "function_call", "refusal", "audio", "parts", "reasoning_content"})
_LABELS = frozenset({"role", "content", "name", "id", "type", "tool_call_id"})


def matches(document: Mapping[str, Any]) -> bool:
    """Whether some message has its speaker or its words under another name than "role" or "content"."""
    for message in document["messages"]:
        if "role" not in message:
            if is_message(message):
                return True
        elif message.get("content") is None and _holds_something_else(message):
            return True
    return False


def _holds_something_else(message: Mapping[str, Any]) -> bool:
    if any(message.get(key) for key in TEXT_KEYS):
        return True
    return "content" not in message and _OWN_FIELDS.isdisjoint(message) and not _LABELS.issuperset(message)


def is_message(item: object) -> bool:
    """Whether it has a speaker and a text, or is an envelope around something that has.

    >>> is_message({"Speaker": "Ann", "Text": "Hi"}), is_message({"role": "admin", "name": "Ann"})
    (True, False)
    """
    if not isinstance(item, Mapping):
        return False
    message = _unwrapped(item)
    return key_among(message, SPEAKER_KEYS) is not None and key_among(message, TEXT_KEYS) is not None


def has_unknown_roles(document: Mapping[str, Any]) -> bool:
    """Whether a list that is otherwise Chat Completions has a role such as "customer"."""
    messages = document["messages"]
    return all(map(is_message, messages)) and not all(known_role(message.get("role")) for message in messages)


def read(document: Mapping[str, Any], speakers: Speakers | None = None, *, places: Sequence[str] = ()) -> Conversation:
    """`speakers` gives roles by plain label. `places` says where each message is in the file, for errors.

    >>> read({"messages": [{"sender": "customer", "text": "Hi"}]}).messages
    [{'role': 'user', 'content': 'Hi'}]
    """
    messages = []
    unclear: dict[str, str] = {}
    for index, item in enumerate(document["messages"]):
        place = places[index] if places else f"entry {index + 1:,}"
        label, message = _speaker_and_rest(_unwrapped(item), place=place)
        role = (speakers or {}).get(plain(label)) or known_role(label) or usual_role(label)
        if role is None or role == TEXT:
            unclear.setdefault(label, place)
        messages.append({"role": role, **message})
    if unclear:
        raise UnclearSpeaker(list(unclear), next(iter(unclear.values())))
    return openai_chat.read({**document, "messages": messages})


def key_among(fields: Mapping[str, Any], names: Sequence[str]) -> str | None:
    """The key that spells the likeliest of these names. One that has a value comes before one that has none."""
    keys = {str(key).strip().lower(): key for key in fields}
    present = [keys[name] for name in names if name in keys]
    for key in present:
        if fields[key] is not None:
            return key
    return present[0] if present else None


def _unwrapped(item: Mapping[str, Any]) -> Mapping[str, Any]:
    inner = item.get("message")
    if not isinstance(inner, Mapping):
        return item
    return {**{key: item[key] for key in SPEAKER_KEYS if key in item}, **inner}


def _speaker_and_rest(item: Mapping[str, Any], *, place: str) -> tuple[str, dict[str, Any]]:
    speaker_key = key_among(item, SPEAKER_KEYS)
    text_key = key_among(item, TEXT_KEYS)
    fields = ", ".join(map(str, item))
    if speaker_key is None or not item[speaker_key]:
        raise CtxlabError(f'No speaker is given in {place}. It needs a "role", and has: {fields:.100}.')
    if text_key is None and _holds_something_else(item):
        raise CtxlabError(f'No text was found in {place}. It needs a "content", and has: {fields:.100}.')
    speaker = item[speaker_key]
    if isinstance(speaker, Mapping):
        speaker = speaker.get("role") or speaker.get("name")
    rest = {key: value for key, value in item.items() if key not in (speaker_key, text_key, "role")}
    return str(speaker).strip(), {**rest, "content": item[text_key] if text_key else None}
