"""The tokens of a request that its user never sees."""

import json
from typing import Any

from markupsafe import Markup

from ctxlab.analysis.itemise import Item, itemise
from ctxlab.course.pictures import markup as m
from ctxlab.course.pictures import stage
from ctxlab.course.scene import Picture, Switch, scene
from ctxlab.course.words import Words
from ctxlab.fitting.api import prepare

_LOW_DETAIL_PHOTO = {"type": "image_url", "image_url": {"url": "photo.jpg", "detail": "low"}}
#: By the first word of an item's name: its key in the lesson's wording, and its colour.
_KINDS = {
    "tool": ("tool", "tools"),
    "message": ("markers", "fresh"),
    "markers": ("start", "fresh"),
    "system": ("system", "rules"),
    "user": ("user", "question"),
    "images": ("photo", "evidence"),
}


def sample_request(words: Words, *, tool: bool = True, photo: bool = True) -> dict[str, Any]:
    content: list[dict[str, Any]] = [{"type": "text", "text": words.text("request.question")}]
    if photo:
        content.append(_LOW_DETAIL_PHOTO)
    system = {"role": "system", "content": words.text("request.system")}
    body: dict[str, Any] = {"messages": [system, {"role": "user", "content": content}]}
    if tool:
        body["tools"] = [json.loads(words.text("request.tool"))]
    return body


@scene(tool=Switch(default=True), photo=Switch(default=True))
def request(words: Words, *, tool: bool, photo: bool) -> Picture:
    """One short question, beside all that is counted for it."""
    chat = prepare(sample_request(words, tool=tool, photo=photo))
    question = words.text("request.question")
    figures = {"tokens": chat.tokens, "typed": chat.counter.text(question)}

    bubbles = [m.div("bubble user", question)]
    if photo:
        bubbles.append(m.div("bubble user tok-photo", words("request.photo"), key="seen-photo"))
    seen = stage.side(words("stage.user_sees"), m.div("bubbles", *bubbles))
    sent = stage.side(words("stage.model_gets"), stage.frame(*(_row(words, item) for item in itemise(chat))))
    caption = m.div("tok-result", m.caption(words("request.caption", **figures)))
    return Picture(m.div("two-sides tok-request", seen, sent) + caption, figures)


def _row(words: Words, item: Item) -> Markup:
    name, colour = _KINDS[item.what.split()[0]]
    text = words(f"item.{name}", text=" ".join(item.text.split()))
    return stage.frame_row(colour, text, key=f"{name}-{item.text[:10]}", tokens=item.tokens)
