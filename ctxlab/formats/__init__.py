"""One reader a file format."""

from collections.abc import Mapping, Sequence
from typing import Any

from ctxlab.conversation import Conversation, Message

ChatLike = Conversation | Sequence[Message] | Mapping[str, Any]


def as_conversation(chat: ChatLike) -> Conversation:
    """A Conversation, a list of message dicts or a whole request body, as a Conversation."""
    if isinstance(chat, Conversation):
        return chat
    if isinstance(chat, Mapping):
        return Conversation(chat["messages"], {k: v for k, v in chat.items() if k != "messages"})
    return Conversation(chat)
