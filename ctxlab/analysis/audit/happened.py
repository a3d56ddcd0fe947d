"""What happened in a log: each call as it was billed. Nothing is replayed, and no message is quoted."""

from dataclasses import asdict, dataclass

from ctxlab.analysis.audit.findings import Finding, findings_in
from ctxlab.analysis.audit.record import Call, calls_as_made
from ctxlab.analysis.audit.usage import Utilisation
from ctxlab.analysis.calls import Log
from ctxlab.analysis.cost.bill import Pricing
from ctxlab.analysis.numbering import spans
from ctxlab.core.plurals import counted
from ctxlab.providers.prices import TEACHING_PRICE, dollars


@dataclass(frozen=True, kw_only=True)
class Happened:
    calls: list[Call]
    #: The log's own usage at list prices. For a log with no usage, it is worked out from the messages.
    recorded_cost: float
    #: True if the log has no usage, or names a model with no listed price.
    is_estimate: bool
    #: The window that the log records, or else the one listed for the model that it names, if any.
    window: int | None
    findings: list[Finding]
    cost_sentence: str
    #: What the cost rests on, and what it leaves out.
    notes: list[str]

    @property
    def largest(self) -> int:
        return max(call.charge.input for call in self.calls)

    @property
    def fits(self) -> bool | None:
        return None if self.window is None else self.largest <= self.window

    @property
    def utilisation(self) -> Utilisation | None:
        return Utilisation([call.charge.input for call in self.calls], self.window) if self.window else None

    @property
    def window_sentence(self) -> str:
        largest = f"The largest prompt has {counted(self.largest, 'token')}"
        if self.window is None:
            return f"{largest}. The log does not say how large its model's window is."
        if self.fits:
            return f"{largest}, so the chat fits its model's window of {self.window:,}."
        return f"{largest}, which is over its model's window of {self.window:,}."

    def to_dict(self) -> dict[str, object]:
        return {
            "recorded_cost": self.recorded_cost,
            "is_estimate": self.is_estimate,
            "calls": len(self.calls),
            "largest_prompt": self.largest,
            "model_window": self.window,
            "fits": self.fits,
            "cache_breaks": [call.number for call in self.calls if call.is_cache_break],
            "compactions": [call.number for call in self.calls if call.is_compacted],
            "findings": [asdict(finding) for finding in self.findings],
            "notes": self.notes,
        }


def happened(log: Log, pricing: Pricing | None = None) -> Happened:
    """The recorded run, its cost, and what is most worth changing.

    >>> from ctxlab.formats.scenario import builtin
    >>> run = happened(Log.of(builtin("refund")))
    >>> len(run.calls), run.is_estimate, run.findings
    (5, True, [])
    """
    pricing = pricing or Pricing.of(log.scenario.model, recorded=True)
    calls = calls_as_made(log, pricing)
    usages = log.usages
    models = list(dict.fromkeys(usage.model for usage in usages)) or [""]
    prices = {model: pricing.for_model(model).price for model in models}
    unpriced = [model for model in models if pricing.for_model(model) is pricing and model]
    is_estimate = not usages or bool(unpriced) or TEACHING_PRICE in prices.values()

    notes = []
    for model, price in prices.items():
        stand_in = "It has no listed price, so another stands in. " if model in unpriced else ""
        notes.append(f"{(model or log.scenario.model)[:60]}: {stand_in}{price.describe()}")
    if usages:
        cost = sum(pricing.charge_of(usage).cost for usage in usages)
        about = "about " if is_estimate else ""
        sentence = f"The log records usage for {_calls_with_usage(log)}: {about}{dollars(cost)} at list prices."
        notes += _left_out(log, pricing)
    else:
        cost = sum(call.charge.cost for call in calls)
        sentence = f"No usage was found, so {dollars(cost)} for {counted(len(calls), 'call')} is an estimate."
        if not (log.conversation.request.get("model") or log.scenario.stored or log.scenario.may_download):
            notes.append(f"No model was found in the log, so the prices of {log.scenario.model} stand in.")
        if pricing.cache:
            notes.append("The estimate takes each call to come before the cache expires.")

    return Happened(
        calls=calls,
        recorded_cost=cost,
        is_estimate=is_estimate,
        window=model_window(log, pricing),
        findings=findings_in(log, calls, pricing),
        cost_sentence=sentence,
        notes=notes,
    )


def model_window(log: Log, pricing: Pricing) -> int | None:
    """The window of the model that took the largest prompt. A default model's window is not the log's."""
    usage = max(log.conversation.usage.values(), key=lambda usage: usage.input, default=None)
    if usage and usage.window:
        return usage.window
    named = (usage.model if usage else "") or log.conversation.request.get("model")
    if not named and log.scenario.may_download:
        # The command's user named the model.
        return pricing.price.window
    return Pricing.of(named).price.window if isinstance(named, str) else None


def _calls_with_usage(log: Log) -> str:
    """As in "258 of 259 calls", where 259 is the number that the pictures and the findings count to."""
    billed = sum(call.usage is not None for call in log.calls)
    phrase = counted(len(log.calls), "call")
    if billed < len(log.calls):
        phrase = f"{billed:,} of {phrase}"
    if outside := len(log.usages) - billed:
        phrase += f", and {outside:,} outside the chat"
    return phrase


def _left_out(log: Log, pricing: Pricing) -> list[str]:
    sentences = []
    if side := log.conversation.side_usage:
        cost = dollars(sum(pricing.charge_of(usage).cost for usage in side))
        sentences.append(
            f"The cost includes {cost} for {counted(len(side), 'call')} outside the chat itself, such as a "
            "sub-agent's or one that was rewound."
        )
    if log.unlogged:
        sentences.append(
            f"The first call was billed for {counted(log.unlogged, 'token')} more than the log shows, most likely a "
            "system prompt and tools."
        )
    if unbilled := [call.number for call in log.calls if call.usage is None]:
        sentences.append(f"The log has no usage for {spans(unbilled, noun='call')}, which the cost leaves out.")
    return sentences
