"""The card that shows a model's recorded answer."""

from collections.abc import Sequence

from markupsafe import Markup

from ctxlab.course.answers.recordings import Recording, short_name
from ctxlab.course.pictures import markup as m
from ctxlab.course.words import Words

#: An answer that is longer than this is set in smaller type.
_SHORT_CHARACTERS = 110


def answer_card(
    words: Words,
    recording: Recording | None,
    *,
    good: bool | None = None,
    verdict: object = "",
    marked: Sequence[str] = (),
    asked: str = "",
) -> Markup:
    """A model's real answer, large, with its name and a verdict. With no recording, it says that there is none.

    A phone shows the answer above the chat, so there the question that was `asked` is repeated with it.
    """
    if recording is None:
        return m.div("answer", m.note(words("answer.none")))
    source = words("answer.recorded", model=short_name(recording.model.name))
    head = [m.tag("span", "", source)]
    if verdict:
        head.append(m.tag("span", "", verdict) if good is None else m.mark(good, verdict))
    text = " ".join(recording.reply.text.replace("**", "").split())
    if recording.reply.cut:
        text += "…"
    tone = {True: "right", False: "wrong", None: ""}[good]
    length = "lengthy" if len(text) > _SHORT_CHARACTERS else ""
    quote = m.tag("p", length, "“", m.highlighted(text, marked), "”")
    question = m.div("bubble user", asked) if asked else ""
    return m.div(f"answer {tone}", question, m.div("source", *head), quote)
