"""See how an LLM's context window fills, what it forgets, and why."""

from ctxlab.api import count, fit
from ctxlab.conversation import Conversation
from ctxlab.errors import ContextOverflow, CtxlabError
from ctxlab.formats import load
from ctxlab.kv import kv_bytes
from ctxlab.notes import Evidence
from ctxlab.policies import POLICIES
from ctxlab.tokens import split

__all__ = [
    "POLICIES",
    "ContextOverflow",
    "Conversation",
    "CtxlabError",
    "Evidence",
    "count",
    "fit",
    "kv_bytes",
    "load",
    "split",
]
