"""What a provider's request holds that Chat Completions has no place for, such as signed reasoning or a PDF.

Policies work on Chat Completions messages. Such things travel with their message, under one extra key, so that they are
counted, and so that they stay or go with it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

#: On a message, it holds a list of `Unconverted`. On a request, it holds the API's name and its own settings.
UNCONVERTED = "ctxlab_unconverted"


class Unconverted(NamedTuple):
    kind: Literal["reasoning", "media", "block"]
    #: The block, part or item, as the provider spells it.
    native: Mapping[str, Any]
    #: For reasoning: what can be read of it, and its signature or encrypted form.
    text: str = ""
    encrypted: str = ""
    #: For media: its type where the request gives one, and a data URL or a link. A file's id gives no URL.
    mime: str = ""
    url: str = ""
    #: For a tool that the provider runs itself: the id of the call that this block makes, or that it answers.
    opens: str = ""
    closes: str = ""

    @property
    def is_compaction(self) -> bool:
        """Whether it is the provider's own summary of what came before. One with nothing in it has failed."""
        has_summary = self.native.get("content") or self.native.get("encrypted_content")
        return self.native.get("type") == "compaction" and bool(has_summary)

    @property
    def description(self) -> str:
        if self.kind == "reasoning":
            return "the model's reasoning"
        if self.kind == "media":
            return "attached files and media"
        name = self.native.get("type") or next(iter(self.native), "empty")
        return f"blocks of the type {name!r:.40}"


def unconverted_in(message: Mapping[str, Any]) -> Sequence[Unconverted]:
    items: Sequence[Unconverted] = message.get(UNCONVERTED, ())
    return items


def has_reasoning(message: Mapping[str, Any]) -> bool:
    return any(item.kind == "reasoning" for item in unconverted_in(message))


def without_unconverted(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key != UNCONVERTED}
