"""Ship it. One setup serves five customers, and then five others, so that it cannot be tuned to the first five."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from ctxlab.core.budget import Budget
from ctxlab.core.conversation import chat_of
from ctxlab.core.facts import Fact
from ctxlab.core.notes import Evidence
from ctxlab.core.search import SearchIndex
from ctxlab.course.lab.missions import shared
from ctxlab.course.lab.missions.contract import FILE, Model, Progress, Values, Verdict
from ctxlab.course.lab.missions.shared import REPLY_TOKENS, Trial, words
from ctxlab.course.pictures import markup as m
from ctxlab.course.pictures import page
from ctxlab.fitting.pipeline import Extras, build
from ctxlab.fitting.result import Fitted
from ctxlab.policies import policy_for
from ctxlab.tokens import TokenCounter

_TABLE = FILE["ship"]


def _evidence(question: str, *, passages: int) -> list[Evidence]:
    best = SearchIndex.of(_TABLE["passages"]).best_first(question)[:passages]
    return [Evidence("Help", _TABLE["passages"][at]) for at in best]


def chat_with(customer: Mapping[str, Any], *, system: str) -> list[Any]:
    return chat_of(system, [customer["opens"], *_TABLE["small_talk"], customer["asks"]])


def fitted_for(customer: Mapping[str, Any], values: Values, counter: TokenCounter) -> Fitted:
    chat = shared.counted(chat_with(customer, system=values["system"]), counter)
    extras = Extras(evidence=_evidence(customer["asks"], passages=int(values["passages"])), state=values["note"])
    return build(chat, Budget(int(values["window"]), REPLY_TOKENS), policy_for(values["strategy"]), extras)


def preview(values: Values, counter: TokenCounter) -> Markup:
    prompts = [fitted_for(customer, values, counter) for customer in _TABLE["first"]]
    cost = words("ship.tokens", tokens=sum(fitted.tokens for fitted in prompts), budget=_TABLE["budget"])
    questions = [customer["asks"] for customer in _TABLE["first"]]
    return page.of_prompt(words, prompts[0], aside=page.remark(words("ship.first"), *questions, m.tag("b", "", cost)))


async def run(values: Values, model: Model) -> AsyncIterator[Progress]:
    rounds: dict[str, list[Trial]] = {}
    passed = 0
    for name in ("first", "others"):
        trials = rounds[name] = []
        for customer in _TABLE[name]:
            fact = Fact(customer["topic"], tuple(customer["answer"]))
            trials.append(await shared.try_question(model, fitted_for(customer, values, model.counter), fact))
            yield Progress(done=passed, stage=trials[-1].drawn(aside=_scores(rounds)))
        if fault := _fault(trials):
            break
        passed += 1

    everyone = [trial for trials in rounds.values() for trial in trials]
    text = fault or words("ship.won", right=sum(trial.was_said for trial in everyone), asked=len(everyone))
    verdict = Verdict("lost" if fault else "won", shared.with_slips(text, everyone))
    stage = shared.most_telling(everyone).drawn(aside=_scores(rounds))
    yield Progress(done=passed, stage=stage, verdict=verdict, code=program(values))


def _tokens(trials: Sequence[Trial]) -> int:
    return sum(trial.fitted.tokens for trial in trials)


def _fault(trials: Sequence[Trial]) -> Markup | None:
    if missing := [trial.fact.name for trial in trials if not trial.was_sent]:
        return words("ship.missing", topics=missing)
    if _tokens(trials) > _TABLE["budget"]:
        return words("ship.over", tokens=_tokens(trials), budget=_TABLE["budget"])
    return None


def _scores(rounds: Mapping[str, Sequence[Trial]]) -> Markup:
    remarks = []
    for name, trials in rounds.items():
        ticks = [trial.tick for trial in trials]
        right = sum(trial.was_said for trial in trials)
        lucky = sum(trial.was_said and not trial.was_sent for trial in trials)
        score = words("ship.right_with_luck" if lucky else "ship.right", right=right, lucky=lucky)
        cost = words("ship.tokens", tokens=_tokens(trials), budget=_TABLE["budget"])
        remarks.append(page.remark(words(f"ship.{name}"), words("trial.ticks"), *ticks, score, cost))
    return m.join(remarks)


def program(values: Values) -> str:
    """The learner's bot, as Python."""
    return str(_TABLE["program"]).format(
        system=values["system"],
        note=values["note"],
        strategy=values["strategy"],
        window=int(values["window"]),
        passages=int(values["passages"]),
        reply=REPLY_TOKENS,
        help_centre="\n".join(f"    {passage!r}," for passage in _TABLE["passages"]),
    )
