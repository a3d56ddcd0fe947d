"""`ctxlab count`: the tokens of one chat item by item, or of every chat in a file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from ctxlab.analysis.itemise import base64_warnings, itemise, totals
from ctxlab.cli.options import chat_options, pick, read_all, with_model
from ctxlab.cli.output import estimate_mark, print_json, print_table, say
from ctxlab.formats.scenario import Scenario
from ctxlab.tokens.counted import CountedConversation


@click.command("count")
@chat_options
def command(*, file: str | None, number: int | None, speakers: Sequence[str], model: str | None, as_json: bool) -> None:
    """Count the tokens of each chat in FILE or standard input, as the provider would bill them."""
    scenarios = read_all(file, speakers)
    if number is None and len(scenarios) > 1:
        _print_every_chat(scenarios, model=model, as_json=as_json)
    else:
        _print_one_chat(pick(scenarios, number), model=model, as_json=as_json)


def _latest_call(scenario: Scenario, model: str | None) -> CountedConversation:
    """What a compaction replaced is no longer sent, so it is not counted."""
    return with_model(replace(scenario, conversation=scenario.conversation.since_compaction()), model).chat


def _print_one_chat(scenario: Scenario, *, model: str | None, as_json: bool) -> None:
    chat = _latest_call(scenario, model)
    items = totals(itemise(chat))
    if as_json:
        print_json({**_summary(scenario, chat), "items": items})
        return
    print_table(["What", "Tokens"], [*items.items(), ("total", chat.tokens)])
    for sentence in [*chat.estimates, *base64_warnings(chat)]:
        say(sentence)
    say(f"{chat.length:,} messages, counted for {chat.counter.name}{estimate_mark(chat.counter.estimate)}.")


def _summary(scenario: Scenario, chat: CountedConversation) -> dict[str, Any]:
    return {
        "title": scenario.conversation.title,
        "messages": chat.length,
        "tokens": chat.tokens if chat.blocks else 0,
        "model": chat.counter.name,
        "estimate": chat.counter.estimate,
        "estimates": chat.estimates,
        "warnings": base64_warnings(chat),
        "skipped": scenario.conversation.skipped,
    }


def _print_every_chat(scenarios: list[Scenario], *, model: str | None, as_json: bool) -> None:
    summaries = []
    for scenario in scenarios:
        chat = _latest_call(scenario, model)
        summaries.append(_summary(scenario, chat))
    if as_json:
        print_json({"chats": summaries})
        return

    rows = []
    for number, summary in enumerate(summaries, start=1):
        counted_for = summary["model"]
        if summary["estimate"]:
            counted_for += " (estimate)"
        skipped = " ".join(summary["skipped"])
        rows.append([number, summary["title"], summary["messages"], summary["tokens"], counted_for, skipped])
    print_table(["Chat", "Title", "Messages", "Tokens", "Counted for", "Skipped"], rows)
    for number, summary in enumerate(summaries, start=1):
        for sentence in [*summary["estimates"], *summary["warnings"]]:
            say(f"Chat {number}: {sentence}")
