"""See how an LLM's context window fills, what it forgets, and why."""

from ctxlab.api import count, fit
from ctxlab.conversation import Conversation
from ctxlab.errors import ContextOverflow, CtxlabError
from ctxlab.notes import Evidence
from ctxlab.policies import POLICIES

__all__ = ["POLICIES", "ContextOverflow", "Conversation", "CtxlabError", "Evidence", "count", "fit"]
