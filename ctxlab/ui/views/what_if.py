"""The what-if: the policies side by side, and one call under one of them."""

from collections.abc import Sequence

from markupsafe import Markup

from ctxlab.analysis.audit.facts import ADDED, safe_name
from ctxlab.analysis.audit.verdicts import Audit, FactState, Verdict
from ctxlab.analysis.audit.what_if import WhatIf
from ctxlab.analysis.calls import LoggedCall
from ctxlab.core.plurals import counted
from ctxlab.course.lessons import course_words
from ctxlab.course.pictures import afar
from ctxlab.course.pictures import markup as m
from ctxlab.fitting.result import Fitted
from ctxlab.policies import POLICIES, describe
from ctxlab.tokens.vocabulary import well_formed
from ctxlab.ui.views import recorded

_NAME_CHARACTERS = 60
#: Beside those that the visitor added, the table of fates has at most this many rows.
_MOST_FATES = 10


def policies(found: WhatIf) -> str:
    if found.too_short:
        return str(m.caption(found.too_short))
    rows = []
    for row in found.rows:
        policy = m.tag("b", "", row.policy)
        if row.policy == found.policy:
            policy += m.tag("span", "good", " recommended")
        if row.policy in POLICIES:
            policy += m.div("soft", describe(row.policy))
        kept = m.tag("span", "nowrap", f"{row.kept:,} of {row.tracked:,}")
        rows.append([policy, m.tag("span", "nowrap", row.shown_cost), row.shown_hit_rate, kept, row.losses])
    table = m.table("What each policy loses and costs", ["Policy", "Cost", "Cached", "Kept", "Loses"], rows)
    parts = [m.note(found.budget_sentence), m.caption(found.advice), m.div("audit-policies", table)]
    parts += [m.note(note) for note in found.notes]
    parts.append(recorded.histogram(found.utilisation, limit="the what-if's budget"))
    return well_formed(m.join(parts))


def call_picture(call: LoggedCall, fitted: Fitted, *, policy: str) -> Markup:
    words = course_words()
    caption = (
        f"Call {call.number:,} follows message {call.after:,}. Under {policy} the model would get {fitted.kept:,} of "
        f"{counted(fitted.chat.length, 'message')}, which are lit."
    )
    spans = afar.spans_of(fitted)
    legend = {span.colour: words(f"page.{span.colour}") for span in spans if span.tokens}
    return m.caption(caption) + m.div("audit-run", afar.from_afar(words, spans, legend=legend))


def fates(audit: Audit, call: LoggedCall, verdicts: Sequence[Verdict]) -> str:
    """A table of all that the visitor added, and of the first few others that were said by this call."""
    added = []
    others = []
    for verdict, first in zip(verdicts, audit.first_mentions, strict=True):
        if verdict.fact.kind == ADDED:
            added.append((verdict, first))
        elif verdict.state != FactState.NOT_SAID:
            others.append((verdict, first))
    rows = []
    for verdict, first in [*added, *others[:_MOST_FATES]]:
        name: object = m.clipped(safe_name(verdict.fact), _NAME_CHARACTERS)
        if verdict.state != FactState.NOT_SAID:
            name = m.mark(verdict.kept, name)
        marked = [spelling for spelling in verdict.fact.spellings if len(spelling) <= _NAME_CHARACTERS]
        said = recorded.quote(first.text, marked) if first else ""
        rows.append([name, said, verdict.story[:1].upper() + verdict.story[1:]])
    table = m.table("Each fact's fate", ["Tracked", "What was said", f"In call {call.number:,}"], rows)
    if len(others) > _MOST_FATES:
        table += m.note(f"The comparison's CSV has {len(others) - _MOST_FATES:,} more.")
    return well_formed(m.div("audit-fates", table))
