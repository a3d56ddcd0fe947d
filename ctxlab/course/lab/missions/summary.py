"""Write the summary. It stands in for the refund chat, and the model is asked three questions about that chat."""

from collections.abc import AsyncIterator

from markupsafe import Markup

from ctxlab.core.budget import UNBOUNDED
from ctxlab.core.conversation import chat_of
from ctxlab.core.errors import CtxlabError
from ctxlab.core.facts import Fact
from ctxlab.core.notes import Note
from ctxlab.course.lab.missions import shared
from ctxlab.course.lab.missions.contract import FILE, Model, Progress, Values, Verdict
from ctxlab.course.lab.missions.shared import Trial, words
from ctxlab.course.pictures import markup as m
from ctxlab.course.pictures import page
from ctxlab.fitting.pipeline import build, untrimmed
from ctxlab.formats.scenario import builtin
from ctxlab.policies import Choice
from ctxlab.tokens import TokenCounter

_TABLE = FILE["summary"]
#: Without the scenario's own system prompt and last question.
_TEXTS = [message["content"] for message in builtin("refund").conversation.messages[1:-1]]
_FACTS = [Fact(question, tuple(spellings)) for question, spellings in _TABLE["questions"].items()]


def preview(values: Values, counter: TokenCounter) -> Markup:
    chat = shared.counted(chat_of(_TABLE["system"], _TEXTS), counter)
    size = words("summary.size", tokens=counter.text(values["summary"]), most=_TABLE["most_tokens"])
    return page.of_prompt(words, untrimmed(chat), aside=page.remark(words("summary.yours"), size))


async def run(values: Values, model: Model) -> AsyncIterator[Progress]:
    tokens = model.counter.text(values["summary"])
    if not 0 < tokens <= _TABLE["most_tokens"]:
        raise CtxlabError(words.text("summary.wrong_size", tokens=tokens, most=_TABLE["most_tokens"]))
    only_the_summary = Choice([], [Note("summary", values["summary"])])
    trials: list[Trial] = []
    for fact in _FACTS:
        chat = shared.counted(chat_of(_TABLE["system"], [*_TEXTS, fact.name]), model.counter)
        fitted = build(chat, UNBOUNDED, lambda *_: only_the_summary)
        trials.append(await shared.try_question(model, fitted, fact))
        yield Progress(done=1, stage=trials[-1].drawn(aside=_answers(trials)))

    kept = sum(trial.was_sent for trial in trials)
    won = kept == len(trials)
    text = words("summary.won" if won else "summary.lost", kept=kept, asked=len(trials), tokens=tokens)
    verdict = Verdict("won" if won else "lost", shared.with_slips(text, trials))
    stage = shared.most_telling(trials).drawn(aside=_answers(trials))
    yield Progress(done=2 if won else 1, stage=stage, verdict=verdict)


def _answers(trials: list[Trial]) -> Markup:
    answers = [page.remark(trial.tick, trial.reply) for trial in trials]
    return m.join([page.remark(words("trial.ticks")), *answers])
