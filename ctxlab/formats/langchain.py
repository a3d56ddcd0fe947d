"""LangChain's messages: from `dumps`, from `messages_to_dict`, or flat as LangGraph sends them."""

from typing import Any

from ctxlab.core.conversation import RESULT_ROLES, Conversation, calls_of
from ctxlab.formats.builder import ConversationBuilder, role_of
from ctxlab.formats.content import add_content, add_result
from ctxlab.formats.reader import Document, Entry, Reader

_MESSAGE_TYPES = ("human", "ai", "system", "tool", "function", "chat")
_CALL_BLOCKS = ("tool_use", "tool_call", "function_call")


def matches(document: Document) -> bool:
    """Whether the first message has a LangChain type, such as "human", in place of a role."""
    first = document["messages"][0]
    return "role" not in first and _type_of(first) in _MESSAGE_TYPES


def _is_certain(document: Document) -> bool:
    """Other things than messages have a type such as "function" or "system"."""
    return any(key in document["messages"][0] for key in ("kwargs", "data", "content"))


def read(document: Document) -> Conversation:
    """The messages, with the chunks of a streamed reply joined.

    >>> read({"messages": [{"type": "human", "content": "Hi"}]}).messages
    [{'role': 'user', 'content': 'Hi'}]
    """
    builder = ConversationBuilder()
    previous_id = None
    for message in document["messages"]:
        message_type = _type_of(message)
        # `dumps` puts the fields under "kwargs", and `messages_to_dict` puts them under "data".
        fields = message.get("kwargs") or message.get("data") or message
        if message_type == "remove":
            builder.skip("markers that remove a message")
            continue
        role = role_of(fields["role"] if message_type == "chat" else message_type)

        # The chunks of one reply share its id.
        continues_reply = role == "assistant" and previous_id and fields.get("id") == previous_id
        if not continues_reply:
            builder.end_message()
        previous_id = fields.get("id")

        if role in RESULT_ROLES:
            add_result(builder, fields.get("content"), call_id=fields.get("tool_call_id"), name=fields.get("name"))
        else:
            _add_message(builder, role, fields)
    return builder.build()


def _type_of(message: Entry) -> str:
    """The short name of a message's type: "ai" for "AIMessage" and "AIMessageChunk" too."""
    # `dumps` gives the import path of the message's class as its id.
    name = message["id"][-1] if "kwargs" in message else message.get("type", "")
    return str(name).lower().removesuffix("chunk").removesuffix("message")


def _add_message(builder: ConversationBuilder, role: str, fields: Entry) -> None:
    content = fields.get("content")
    calls = fields.get("tool_calls") or []
    if calls and isinstance(content, list):
        # The provider's own blocks repeat what `tool_calls` says.
        content = [block for block in content if not _is_call_block(block)]
    add_content(builder, role, content)
    for call in calls:
        builder.add_tool_call(call["name"], call.get("args"), call_id=call.get("id"))
    if not calls:
        # Some messages hold their calls only here, in OpenAI's form.
        for provider_call in calls_of(fields.get("additional_kwargs") or {}):
            builder.add_tool_call(provider_call.name, provider_call.arguments, call_id=provider_call.id)


def _is_call_block(block: Any) -> bool:
    return not isinstance(block, str) and block.get("type") in _CALL_BLOCKS


READER = Reader(name="LangChain messages", matches=matches, read=read, is_certain=_is_certain)
