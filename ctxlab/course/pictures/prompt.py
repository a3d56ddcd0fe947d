"""A whole prompt, word for word, as Explore shows it."""

from collections.abc import Sequence

from markupsafe import Markup

from ctxlab.core.budget import Section
from ctxlab.core.conversation import readable
from ctxlab.core.plurals import counted
from ctxlab.course.pictures import markup as m
from ctxlab.fitting.result import Fitted
from ctxlab.tokens.schemas import format_text, tools_text

#: A picture shows this many messages of one prompt.
MOST_PARTS = 300


def whole_prompt(fitted: Fitted, marked: Sequence[str] = (), *, label: str = "The exact prompt") -> Markup:
    """A prompt message by message, each in the colour of its section."""
    shown = fitted.parts[-MOST_PARTS:]
    hidden = len(fitted.parts) - len(shown)
    pieces = []
    if hidden:
        pieces.append(m.note(f"The first {hidden:,} messages are not shown."))
    if fitted.schemas:
        schemas = tools_text(fitted.chat.request) + format_text(fitted.chat.request)
        pieces.append(m.passage(Section.TOOLS, f"tool definitions · {counted(fitted.schemas, 'token')}", schemas))
    for part in shown:
        head = f"{part.message['role']} · {part.label} · {counted(part.tokens, 'token')}"
        pieces.append(m.passage(part.section, head, readable(part.message), marked))
    if start := fitted.chat.counter.start:
        pieces.append(m.passage(Section.QUESTION, f"markers that start the reply · {counted(start, 'token')}", ""))
    return m.scrolling(label, *pieces)
