"""What is most worth changing in a log. A finding names calls and messages by number, and quotes none."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import accumulate, pairwise

from ctxlab.analysis.audit.record import Call
from ctxlab.analysis.calls import Log, LoggedCall
from ctxlab.analysis.cost.bill import Pricing
from ctxlab.analysis.cost.recorded import resized
from ctxlab.analysis.numbering import spans
from ctxlab.analysis.own_messages import own_messages
from ctxlab.core.conversation import Usage, calls_of
from ctxlab.core.plurals import counted
from ctxlab.providers.prices import dollars
from ctxlab.tokens.blocks import Entry, pair_calls

NOTHING_TO_CHANGE = "Nothing worth changing."
MOST_FINDINGS = 3

#: A finding about money must come to this many dollars, and to this share of the run's cost.
_LEAST_DOLLARS = 0.01
_LEAST_SHARE = 0.05
#: An agent must read something, so one tool's results need a larger share to be worth a word.
_LEAST_SHARE_OF_A_TOOL = 0.1
_MOST_RESULTS_NAMED = 3
#: How long a cache lives, in seconds, unless the log shows writes that are kept for an hour.
_FIVE_MINUTES = 300
_HOUR = 3600
#: Shorter words are in any summary.
_TELLING_WORD = re.compile(r"\w{5,}")
_LEAST_TELLING_WORDS = 3
_TOOL_NAME = re.compile(r"[\w.:-]{1,64}")

#: For each cause of a break in the cache: the title, and the advice.
_BREAKS = {
    "idle": (
        "The cache expired while the chat was idle",
        "Compact before a long pause, or start a new chat after it.",
    ),
    "model": (
        "A change of model emptied the cache",
        "Each model has its own cache. Change models at the start of a chat, or just after a compaction.",
    ),
    "no_cache": (
        "Nothing was ever read from the cache",
        "Turn prompt caching on, and keep what changes, such as the time, out of the start of the prompt.",
    ),
    "prefix": (
        "The cache missed with no long pause on record",
        "Most likely the prefix changed. Keep the system prompt, the tools and earlier messages the same in each call. "
        "An agent may change them when it loads a skill or a tool, or resumes a session.",
    ),
    "missed": (
        "The provider's automatic cache missed with no long pause on record",
        "Such a cache can miss even when nothing changed. Check that the start of the prompt stays the same. "
        "If it does, a shorter prompt makes each miss cheaper.",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: str
    title: str
    #: What it cost. A finding that is not about money has 0.
    dollars: float
    #: The numbers of the calls and the messages that show it.
    calls: list[int]
    messages: list[int]
    advice: str

    @property
    def where(self) -> str:
        return "; ".join(filter(None, [spans(self.calls, noun="call"), spans(self.messages)]))


def findings_in(log: Log, calls: Sequence[Call], pricing: Pricing) -> list[Finding]:
    """The largest findings, largest first."""
    total = sum(call.charge.cost for call in calls)
    token_costs = _cost_of_a_token(log, calls, pricing)
    found = []
    for finding in (*_cache_breaks(log, calls, pricing), *_results(log, token_costs), *_unused_tools(log, token_costs)):
        share = _LEAST_SHARE_OF_A_TOOL if finding.kind == "tool_results" else _LEAST_SHARE
        if finding.dollars >= max(_LEAST_DOLLARS, total * share):
            found.append(finding)
    found.sort(key=lambda finding: finding.dollars, reverse=True)
    return [*found, *_lost_in_compactions(log)][:MOST_FINDINGS]


def _cache_breaks(log: Log, calls: Sequence[Call], pricing: Pricing) -> Iterator[Finding]:
    """One finding for each cause. Its dollars are what the calls cost beyond what they would have with a hit."""
    recorded = [(call, logged.usage) for call, logged in zip(calls, log.calls, strict=True) if logged.usage]
    uses_cache = any(usage.cached or usage.written for _, usage in recorded)
    lifetime = _FIVE_MINUTES
    saved_by_an_hour = 0.0
    numbers: defaultdict[str, list[int]] = defaultdict(list)
    extra: defaultdict[str, float] = defaultdict(float)
    last = None
    for call, usage in recorded:
        hourly = usage
        if last and call.is_cache_break:
            cause = _cause(last, usage, lifetime=lifetime, uses_cache=uses_cache)
            numbers[cause].append(call.number)
            extra[cause] += call.charge.cost - pricing.charge_of(_with_hit(call, usage)).cost
            if cause == "idle" and usage.written and _pause(last, usage) < _HOUR:
                hourly = _with_hit(call, usage)
        saved_by_an_hour += call.charge.cost - pricing.charge_of(hourly._replace(written_1h=hourly.written)).cost
        if usage.written:
            lifetime = _HOUR if usage.written_1h else _FIVE_MINUTES
        last = usage
    for cause, broken in numbers.items():
        title, advice = _BREAKS[cause]
        if cause == "idle" and saved_by_an_hour >= _LEAST_DOLLARS:
            advice += f" A one-hour cache would have saved {dollars(saved_by_an_hour)}, even with its costlier writes."
        yield Finding(kind=cause, title=title, dollars=extra[cause], calls=broken, messages=[], advice=advice)


def _with_hit(call: Call, usage: Usage) -> Usage:
    return resized(usage, prompt=usage.input, cached=usage.cached + call.missed)


def _cause(last: Usage, usage: Usage, *, lifetime: int, uses_cache: bool) -> str:
    if last.model and usage.model and last.model != usage.model:
        return "model"
    if _pause(last, usage) > lifetime:
        return "idle"
    if not uses_cache:
        return "no_cache"
    # A cache that bills no writes is automatic, and promises no hit.
    return "prefix" if usage.written else "missed"


def _pause(last: Usage, usage: Usage) -> float:
    """In seconds. It is 0 where the log has no times."""
    return 0 if last.at is None or usage.at is None else usage.at - last.at


def _cost_of_a_token(log: Log, calls: Sequence[Call], pricing: Pricing) -> list[float]:
    """For each call, what its input cost, shared evenly among the tokens that we count in it.

    What a cache break added is left out. It has a finding of its own, and no dollar may be in two.
    """
    costs = []
    for call, logged, size in zip(calls, log.calls, log.sizes, strict=True):
        price = pricing.for_model(logged.usage.model if logged.usage else "").price.at(call.charge.input)
        charge = pricing.charge_of(_with_hit(call, logged.usage)) if logged.usage and call.missed else call.charge
        input_cost = max(charge.cost - charge.output * price.output / 1e6, 0)
        # Tokens that were billed beyond our count may be anything, so their cost is given to no message.
        costs.append(input_cost / max(size, charge.input, 1))
    return costs


def _results(log: Log, token_costs: Sequence[float]) -> Iterator[Finding]:
    """The tool whose results cost most. A result is paid for in every call until a compaction drops it."""
    running_cost = [0, *accumulate(token_costs)]
    last_call_of = {call.history: call.number for call in log.calls}
    results: defaultdict[str, list[tuple[float, int, int]]] = defaultdict(list)
    for before, call in pairwise(log.calls):
        if before.answer is None or call.is_compacted:
            continue
        for tool_call, entry in pair_calls(before.answer):
            if tool_call and entry and entry.number:
                cost = entry.tokens * (running_cost[last_call_of[call.history]] - running_cost[before.number])
                results[tool_call.name].append((cost, entry.number, call.number))
    if not results:
        return
    totals = {name: sum(cost for cost, _, _ in found) for name, found in results.items()}
    name = max(totals, key=totals.__getitem__)
    dearest = nlargest(_MOST_RESULTS_NAMED, results[name])
    tool = f"the tool “{name}”" if _TOOL_NAME.fullmatch(name) else "one tool"
    yield Finding(
        kind="tool_results",
        title=f"Later calls paid again for {counted(len(results[name]), 'result')} of {tool}",
        dollars=totals[name],
        calls=sorted({call for _, _, call in dearest}),
        messages=sorted(message for _, message, _ in dearest),
        advice="Ask for less at a time, such as part of a file or the end of an output, or clear old results. "
        "The messages named here cost most.",
    )


def _unused_tools(log: Log, token_costs: Sequence[float]) -> Iterator[Finding]:
    chat = log.chat
    tools = chat.request.get("tools") or ()
    # A single request says nothing about which tools are of use.
    if not tools or len(log.calls) == 1:
        return
    called = {call.name for block in chat.blocks for call in calls_of(block.messages[0])}
    used = []
    for tool in tools:
        function = tool.get("function") if isinstance(tool, dict) else None
        if not isinstance(function, dict) or str(function.get("name")) in called:
            used.append(tool)
    has_system = bool(chat.systems)
    tokens = chat.schemas(system=has_system) - chat.counter.schemas({**chat.request, "tools": used}, system=has_system)
    yield Finding(
        kind="unused_tools",
        title=f"Every call carried {counted(len(tools) - len(used), 'tool')} that the model never called",
        dollars=tokens * sum(token_costs),
        calls=[call.number for call in log.calls],
        messages=[],
        advice=f"Leave them out, or load them on demand. They take {tokens:,} tokens in each call.",
    )


def _lost_in_compactions(log: Log) -> Iterator[Finding]:
    """A summary puts things in its own words, so a message counts as lost only if most of its words are gone."""
    if not log.conversation.compactions:
        return
    own = own_messages(log.scenario)
    # A question has had its answer, so a summary does well to drop it.
    said = {
        entry.number: entry for entry in own if not entry.text.rstrip().endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))
    }
    calls = []
    messages = []
    for before, call in pairwise(log.calls):
        if call.is_compacted:
            dropped = [said[number] for number in before.history.numbers if number in said]
            if lost := _missing_from(call, dropped):
                calls.append(call.number)
                messages += lost
    if messages:
        yield Finding(
            kind="compaction",
            title=f"A compaction left out most of the words of {counted(len(messages), 'message')} of yours",
            dollars=0,
            calls=calls,
            messages=sorted(messages),
            advice="If any of them still holds, say it again, or put it in the system prompt or an instructions file.",
        )


def _missing_from(call: LoggedCall, entries: Sequence[Entry]) -> list[int]:
    sent = {word for entry in call.chat.entries for word in _TELLING_WORD.findall(entry.text.casefold())}
    missing = []
    for entry in entries:
        words = set(_TELLING_WORD.findall(entry.text.casefold()))
        if entry.number and len(words) >= _LEAST_TELLING_WORDS and len(words & sent) < len(words) / 2:
            missing.append(entry.number)
    return missing
