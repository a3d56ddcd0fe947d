"""What the missions have in common: their wording, their fitting, and the judging of one answer."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from ctxlab.core.conversation import Message, text_of
from ctxlab.core.facts import Fact, fold
from ctxlab.core.notes import split_marked
from ctxlab.course.lab.missions.contract import FILE, Model
from ctxlab.course.lessons import course_words
from ctxlab.course.pictures import markup as m
from ctxlab.course.pictures import page
from ctxlab.course.words import Words
from ctxlab.fitting.result import Fitted
from ctxlab.formats import as_conversation
from ctxlab.tokens import TokenCounter
from ctxlab.tokens.counted import CountedConversation

REPLY_TOKENS = 32
words = Words([FILE["words"], course_words().wording])


def counted(messages: Sequence[Message], counter: TokenCounter) -> CountedConversation:
    return CountedConversation.of(as_conversation(list(messages)), counter)


def answer(text: str, *, good: bool | None, verdict: object, marked: Sequence[str] = ()) -> Markup:
    """A live answer, for the foot of the page."""
    quote = m.tag("p", "lengthy", m.highlighted(text, marked))
    return m.div("answer", quote, m.div("source", m.mark(good, verdict), m.tag("span", "", words("live"))))


class Trial(NamedTuple):
    """One question. The learner answers for what was sent, and the model for what it made of that."""

    fitted: Fitted
    fact: Fact
    reply: str

    @property
    def was_sent(self) -> bool:
        return any(self.fact.within(fold(text_of(message))) for message in self.fitted.messages)

    @property
    def was_said(self) -> bool:
        return self.fact.within(fold(self.reply))

    @property
    def tick(self) -> Markup:
        return m.mark(self.was_sent, self.fact.name)

    @property
    def finding(self) -> Markup:
        if self.was_sent:
            return words("trial.right" if self.was_said else "trial.slip")
        return words("trial.lucky" if self.was_said else "trial.missing")

    def drawn(self, *, aside: object) -> Markup:
        is_slip = self.was_sent and not self.was_said
        good = None if is_slip else self.was_sent
        foot = answer(self.reply, good=good, verdict=self.finding, marked=self.fact.spellings)
        # The picture leaves out the tags around notes and passages, so tags in a reply would seem to come from nowhere.
        if any(span.kind for span in split_marked(self.reply)):
            aside = m.join([aside, page.remark(words("trial.why_tags"), words("trial.copied_tags"))])
        return page.of_prompt(words, self.fitted, facts=[self.fact], foot=foot, aside=aside)


async def try_question(model: Model, fitted: Fitted, fact: Fact) -> Trial:
    reply = await model.ask(fitted.messages, max_tokens=REPLY_TOKENS)
    return Trial(fitted, fact, reply.text)


def most_telling(trials: Sequence[Trial]) -> Trial:
    """The one to leave on the page: the learner's first miss, or else the model's, or else the last."""
    misses = [trial for trial in trials if not trial.was_sent]
    slips = [trial for trial in trials if not trial.was_said]
    return (misses or slips or trials[-1:])[0]


def with_slips(text: Markup, trials: Sequence[Trial]) -> Markup:
    """A verdict, and how often the model failed with the fact in plain view."""
    slips = sum(trial.was_sent and not trial.was_said for trial in trials)
    return m.join([text, " ", words("trial.slips", slips=slips)]) if slips else text
