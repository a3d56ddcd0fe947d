"""LangChain's trim_messages at its best: the system prompt kept, and a memoised tiktoken counter."""

import json
from functools import cache

from langchain_core.messages import BaseMessage, convert_to_openai_messages, trim_messages

from ctxlab.tokens import tokenizer_for


def memoised_counter():
    count = cache(tokenizer_for("gpt-4o").count)

    def counter(message: BaseMessage) -> int:
        calls = getattr(message, "tool_calls", ())
        return 4 + count(message.text) + sum(count(call["name"] + json.dumps(call["args"])) for call in calls)

    return counter


def trim(messages, window, counter=None, as_dicts=False):
    kept = trim_messages(
        messages,
        max_tokens=window,
        token_counter=counter or memoised_counter(),
        strategy="last",
        include_system=True,
    )
    return convert_to_openai_messages(kept) if as_dicts else kept
