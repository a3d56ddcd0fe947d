"""The first step of a run of tool calls, which some providers want back for the reasoning in it."""

from ctxlab.core.unconverted import has_reasoning
from ctxlab.policies.quoting.shorten import shorten_results
from ctxlab.tokens.blocks import Block
from ctxlab.tokens.counted import CountedConversation

#: Where it outlives the steps after it, each of its results is cut to one of this many shares of the room.
SHARES = 8
#: It may take a quarter of the room, or this many tokens. A larger one would crowd out the steps that matter now.
ALWAYS_AFFORDED = 512


def opening_step(chat: CountedConversation, request: int, *, room: int) -> Block | None:
    """The step after the user's message at this position, cut for keeping, if the provider wants it."""
    if not (chat.source and chat.source.keeps_opening_reasoning) or request + 1 >= len(chat.blocks):
        return None
    step = chat.blocks[request + 1]
    if len(step.messages) == 1 or not has_reasoning(step.messages[0]):
        return None
    most = room // SHARES
    step = step.memo(lambda whole: shorten_results(whole, most, whole.texts[0]), key=(shorten_results, most))
    return step if step.tokens <= max(room // 4, ALWAYS_AFFORDED) else None
