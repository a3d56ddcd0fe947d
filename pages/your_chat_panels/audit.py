"""What the visitor chooses for an audit, and what they can take away from it."""

import shlex
from dataclasses import replace
from functools import partial

import streamlit as st

from ctxlab.tokens.lookup import SUGGESTED
from ctxlab.ui import jobs, live, own_text, pool
from ctxlab.ui.access import open_tokenizers
from ctxlab.ui.controls import MOST_TOKENS, Number, Selector, row
from pages.your_chat_panels.loader import Loaded

#: How many facts a visitor may add.
MOST_ADDED = 20
_BUDGET_LABELS = {"window": "Token budget", "reply": "Reply reserve", "margin": "Safety margin"}


def model_choice() -> Selector[str]:
    options = {"": "The chat's own"}
    for model in (*SUGGESTED, *open_tokenizers(), "words"):
        options[model] = model
    return Selector("model", "Model", default="", options=options)


def budget_field(loaded: Loaded, key: str) -> Number[int]:
    """The field for one part of the budget, which opens on the chat's own."""
    default = min(getattr(loaded.opened.budget, key), MOST_TOKENS)
    minimum = 1 if key == "window" else 0
    return Number(key, _BUDGET_LABELS[key], default=default, minimum=minimum, maximum=MOST_TOKENS, step=100)


def question(loaded: Loaded) -> jobs.Question:
    model = model_choice().value
    window, reply, margin = (budget_field(loaded, key).value for key in ("window", "reply", "margin"))
    budget = replace(loaded.opened.budget, window=window, reply=reply, margin=margin)
    return jobs.Question(
        chat=loaded.opened.chat,
        budget=budget,
        is_opening_budget=budget == loaded.opened.budget,
        model=model,
        may_download=model in open_tokenizers(),
        added=_typed_facts(loaded)[:MOST_ADDED],
    )


def _typed_facts(loaded: Loaded) -> tuple[str, ...]:
    lines = [line.strip() for line in own_text.get(f"facts-{loaded.key}").splitlines()]
    return tuple(dict.fromkeys(filter(None, lines)))


def more_fields(loaded: Loaded) -> None:
    with row():
        budget_field(loaded, "reply").show()
        budget_field(loaded, "margin").show()
        model_choice().menu()
    # Added facts belong to this chat, and do not follow the visitor to another.
    own_text.area(f"facts-{loaded.key}", "Add facts that must survive, one a line", height=80, max_chars=4000)
    if extra := _typed_facts(loaded)[MOST_ADDED:]:
        live.alert(f"Only {MOST_ADDED} facts can be added. Not tracked: {', '.join(extra)}.")


@st.dialog("Download")
def downloads(asked: jobs.Question, *, policy: str, call: int, fits: bool) -> None:
    """Each file is made when its button is pressed.

    A download does not wait for a number that is still being typed. Opening this dialog takes that number first.
    """
    st.text(f"Call {call:,}, under {policy}")
    make = partial(pool.run, is_small=jobs.is_small(asked))
    button = partial(st.download_button, on_click="ignore")
    st.caption("These name each message by its number, and quote none.")
    with row():
        button("The report as JSON", partial(make, jobs.report_file, asked), "report.json")
        button("The comparison as CSV", partial(make, jobs.comparison_file, asked, call), "comparison.csv")
    st.caption("These hold the messages exactly, with any secrets in them.")
    with row():
        prompt = partial(make, jobs.prompt_file, asked, policy, call)
        button("The fitted prompt", prompt, f"prompt-{call}.json", disabled=not fits)
        button("The scenario file", partial(make, jobs.scenario_file, asked, call), f"scenario-{call}.json")


def fit_command(loaded: Loaded, asked: jobs.Question, *, policy: str, call: int) -> str:
    """The command that gives the same fitted prompt."""
    budget = asked.budget
    options = (
        f"--window {budget.window} --reply {budget.reply} --margin {budget.margin} --policy {policy} --call {call}"
    )
    if asked.model:
        options += f" --model {asked.model}"
    for text in asked.added:
        options += f" --keep {shlex.quote(text)}"
    return f"ctxlab fit FILE {loaded.options}{options}"
