"""An incident under any mix of settings and fixes, for the Diagnose lesson's Explore view."""

from markupsafe import Markup

from ctxlab.analysis.incidents.cases import Setup, incident_named
from ctxlab.analysis.incidents.outcomes import REJECTED, outcome_of
from ctxlab.course.pictures import markup as m
from ctxlab.course.pictures.prompt import whole_prompt
from ctxlab.course.scenes.diagnose.inspecting import marked_in, request_picture, verdict
from ctxlab.course.words import Words


def request(words: Words, name: str, setup: Setup) -> Markup:
    """The verdict, and the picture that the steps show."""
    case = incident_named(name)
    return m.caption(verdict(words, case, setup)) + request_picture(words, case, setup, is_revealed=True)


def exact_prompt(words: Words, name: str, setup: Setup) -> Markup:
    """The verdict, and every message of the request in full."""
    case = incident_named(name)
    outcome = outcome_of(name, setup)
    label = words.text("log.not_sent" if outcome.result == REJECTED else "explore.prompt")
    return m.caption(verdict(words, case, setup)) + whole_prompt(outcome.fitted, marked_in(case, outcome), label=label)
