"""What a room answered: the tally of one question, the concepts that it missed, and the counts as CSV."""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import segno
from markupsafe import Markup

from ctxlab.core.errors import CtxlabError
from ctxlab.core.spreadsheets import never_a_formula
from ctxlab.course.lessons import course_words, lessons
from ctxlab.course.pictures import markup as m

Tallies = Mapping[str, Counter[int]]

_LONGEST_LINK = 500
#: So many fit on a projector. The CSV has them all.
_MOST_CONCEPTS = 6


class Poll(NamedTuple):
    """A step's prediction or a question of the quiz, in plain text."""

    #: The name under which its answers are counted.
    name: str
    concept: str
    question: str
    options: Sequence[str]
    answer: int | None


@cache
def poll_named(name: str) -> Poll:
    """A prediction is named by its lesson and step, and a quiz question as "LESSON/quiz/ID".

    >>> poll_named("start/7").name
    'start/sliding'
    """
    slug, _, place = name.partition("/")
    if slug in lessons():
        for step in lessons()[slug].steps:
            if place in (step.name, str(step.number)) and (guess := step.prediction):
                concept = _plain(step.frame({}).heading)
                return Poll(f"{slug}/{step.name}", concept, _plain(guess.question), guess.options, guess.answer)
        for asked in lessons()[slug].questions:
            if place == f"quiz/{asked.id}":
                options = [_plain(option) for option in asked.options]
                return Poll(f"{slug}/{place}", asked.concept, _plain(asked.question), options, asked.answer)
    raise CtxlabError("The course has no such question.")


def tally_picture(poll: Poll, counts: Counter[int]) -> Markup:
    """Each option as a bar of its share, with the true answer ticked."""
    rows = []
    for index, option in enumerate(poll.options):
        label = m.mark(True, option) if index == poll.answer else m.tag("span", "", option)
        style = f"--share:{m.percent(counts[index], counts.total())}"
        rows.append(m.div("right" if index == poll.answer else "", label, m.tag("b", "", counts[index]), style=style))
    if poll.answer is None:
        return m.div("tally", *rows)
    summary = course_words()("room.tally", right=counts[poll.answer], answers=counts.total())
    return m.div("tally", *rows) + m.tag("p", "", summary)


def concepts_picture(tallies: Tallies) -> Markup:
    """The concepts that the room missed most, with the worst at the top."""
    words = course_words()
    if not tallies:
        return m.note(words("room.no_answers"))
    right: Counter[str] = Counter()
    answers: Counter[str] = Counter()
    for name, counts in tallies.items():
        poll = poll_named(name)
        # A prediction whose scene has been removed has no right answer, so nobody can have missed it.
        if poll.answer is not None:
            right[poll.concept] += counts[poll.answer]
            answers[poll.concept] += counts.total()
    shares = {concept: right[concept] / answers[concept] for concept in answers}
    rows = []
    for concept in sorted(shares, key=shares.__getitem__)[:_MOST_CONCEPTS]:
        score = words("room.score", right=right[concept], answers=answers[concept], share=shares[concept])
        rows.append([concept, m.mark(shares[concept] > 0.5, score)])
    head = [words("room.concept"), words("room.right")]
    return m.table(words.text("room.concepts"), head, rows)


def counts_csv(tallies: Tallies) -> str:
    """A row for each option of each question that anybody answered."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["lesson", "concept", "question", "option", "is_right", "learners"])
    for name, counts in tallies.items():
        poll = poll_named(name)
        lesson = lessons()[name.partition("/")[0]].title
        for index, option in enumerate(poll.options):
            row = [lesson, poll.concept, poll.question, option, index == poll.answer, counts[index]]
            writer.writerow(map(never_a_formula, row))
    return text.getvalue()


def qr_code(link: object) -> Markup:
    if not isinstance(link, str) or not link.isascii() or len(link) > _LONGEST_LINK:
        raise CtxlabError(f"A room's link must be a web address of at most {_LONGEST_LINK} characters.")
    return Markup(segno.make_qr(link).svg_inline(omitsize=True, light="#fff", title=link))


def _plain(html: str) -> str:
    return Markup(html).striptags()
