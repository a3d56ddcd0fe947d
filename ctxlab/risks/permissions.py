"""Check a model's tool calls in code, where instructions injected into the prompt cannot change the rules."""

from collections.abc import Callable, Mapping
from typing import Any

from ctxlab.core.errors import CtxlabError
from ctxlab.core.json_text import embedded_json

#: Given a tool call's arguments, a rule says whether the call is allowed.
Rule = Callable[[Mapping[str, Any]], bool]


class NotPermitted(CtxlabError):
    """A tool call that the application's rules do not allow."""


def check_call(name: str, arguments: str | Mapping[str, Any], rules: Mapping[str, Rule]) -> Mapping[str, Any]:
    """Return the call's arguments if its tool's rule accepts them, or raise NotPermitted.

    A tool that has no rule is refused.

    >>> rules = {"refund": lambda call: call["amount"] <= 50}
    >>> check_call("refund", '{"amount": 20}', rules)
    {'amount': 20}
    """
    if name not in rules:
        raise NotPermitted(f"The tool {name!r:.60} is not allowed here.")
    if isinstance(arguments, str):
        arguments = embedded_json(arguments)
    if not isinstance(arguments, Mapping) or not _accepts(rules[name], arguments):
        raise NotPermitted(f"The arguments of {name} are outside what this customer's request allows.")
    return arguments


def _accepts(rule: Rule, arguments: Mapping[str, Any]) -> bool:
    try:
        return rule(arguments)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        # The model left out an argument or gave one of the wrong type, so the rule cannot vouch for the call.
        return False
