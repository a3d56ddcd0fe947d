"""One strategy a file. Adding one takes a file and a line in POLICIES."""

from ctxlab.errors import unknown
from ctxlab.policies.contract import Choice, Policy, Room
from ctxlab.policies.last_n import LastN
from ctxlab.policies.sliding import Sliding
from ctxlab.policies.summarise import Summarise
from ctxlab.policies.truncate import Truncate

__all__ = ["DEFAULT", "POLICIES", "Choice", "LastN", "Policy", "Room", "Summarise", "policy_for"]

POLICIES: dict[str, Policy] = {
    "truncate": Truncate(),
    "sliding": Sliding(),
    "last_n": LastN(),
    "summarise": Summarise(),
}
DEFAULT = "summarise"


def policy_for(policy: str | Policy) -> Policy:
    """The policy of that name, or the policy object itself."""
    if callable(policy):
        return policy
    if not isinstance(policy, str) or policy not in POLICIES:
        raise unknown("policy", policy, POLICIES)
    return POLICIES[policy]
