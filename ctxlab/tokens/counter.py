"""What a request costs in tokens."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ctxlab.conversation import Message, calls_of, text_of
from ctxlab.paths import DATA


@dataclass(frozen=True)
class Counter:
    """Counts add up: a request is `start`, plus `schemas`, plus each of its blocks."""

    name: str
    #: The tokens of bare text.
    text: Callable[[str], int]
    #: The markers around each message.
    per_message: int = 0
    #: The markers that start the reply.
    start: int = 0
    #: True where the model's own tokenizer is not public.
    estimate: bool = False
    #: The share of a budget that the default margin holds back.
    error: float = 0.0

    def block(self, messages: Sequence[Message]) -> list[int]:
        """The tokens of each message of one block: a message, or a tool call with its results."""
        return [
            self.per_message
            + self.text(text_of(message))
            + sum(self.text(call.name) + self.text(call.arguments) for call in calls_of(message))
            for message in messages
        ]

    def schemas(self, request: Mapping[str, Any], *, system: bool) -> int:
        """The tokens of the request's tools and response format, with or without a system message."""
        return self.text(json.dumps(request["tools"])) if request.get("tools") else 0


@cache
def counter_for(model: str) -> Counter:
    if model == "words":
        return Counter("words", lambda text: round(len(text.split()) * 1.3))
    import base64
    from unittest.mock import patch

    import tiktoken
    from tiktoken_ext import openai_public

    name = model if model.endswith("_base") else "o200k_base"
    lines = (DATA / "vocab" / f"{name}.tiktoken").read_bytes().splitlines()
    ranks = {base64.b64decode(line.split()[0]): int(line.split()[1]) for line in lines}
    with patch.object(openai_public, "load_tiktoken_bpe", lambda *a, **k: ranks):
        encode = tiktoken.Encoding(**getattr(openai_public, name)()).encode_ordinary
    return Counter(model, lambda text: len(encode(text)), 4, 3, error=0.02)
