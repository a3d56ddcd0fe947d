"""How many requests fit on a GPU once the weights are loaded."""

import json
import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from ctxlab.analysis.kv.config import read_config
from ctxlab.analysis.kv.stack import Stack
from ctxlab.core.errors import CtxlabError, amount, unknown, whole_number
from ctxlab.core.paths import DATA

GIB = 2**30
#: The share of a GPU's memory that vLLM takes by default.
USABLE = 0.9
#: By default, vLLM hands the cache out in pages of this many tokens.
PAGE = 16


class Gpus(NamedTuple):
    """One GPU, or several that serve a model together."""

    gib_each: int
    cards: int = 1

    @property
    def gib(self) -> int:
        return self.gib_each * self.cards


#: Memory to the nearest GiB, as nvidia-smi reports it. An L40S is sold as 48 GB and shows 46,068 MiB,
#: and an H200 is sold as 141 GB and shows 143,771 MiB.
GPUS = {
    "RTX 4090": Gpus(24),
    "L40S": Gpus(45),
    "A100 or H100": Gpus(80),
    "H200": Gpus(140),
    "8 × H100": Gpus(80, cards=8),
}


class Preset(NamedTuple):
    """A well-known model whose config comes with ctxlab."""

    config: dict[str, Any]
    #: The nominal number of parameters, in billions.
    parameters: float
    source: str


@cache
def presets() -> dict[str, Preset]:
    """The presets, by name.

    >>> "gemma-3-27b" in presets()
    True
    """
    stored = json.loads((DATA / "models.json").read_bytes())
    return {name: Preset(**fields) for name, fields in stored.items()}


@cache
def preset_stack(name: str) -> Stack:
    """A preset's layers, with its nominal number of parameters.

    >>> preset_stack("llama-3.1-8b").weights_gb(bits=16)
    16.0
    """
    if name not in presets():
        raise unknown("model", name, presets())
    preset = presets()[name]
    return replace(read_config(preset.config), parameters=round(preset.parameters * 1e9))


@dataclass(frozen=True)
class Serving:
    """A GPU's room for caches, and what a request takes of it under two ways of allocating."""

    #: The bytes that are left for caches.
    room: int
    #: The bytes of one request, when it is given pages as it grows.
    paged: int
    #: The bytes of one request, when the maximum length is reserved for it from the start.
    reserved: int
    #: The bytes that the weights take.
    weights: int = 0

    @property
    def paged_requests(self) -> int:
        return self.room // self.paged

    @property
    def reserved_requests(self) -> int:
        return self.room // self.reserved


def serving(
    stack: Stack, tokens: int, longest: int, gpu_gib: float, weights_gb: float, value_bytes: float, gpus: int = 1
) -> Serving:
    """How a GPU serves requests of `tokens` tokens, when a request may grow to `longest`.

    With several `gpus`, `gpu_gib` is their memory together, and a request's size includes the copies that they hold.

    >>> stack = Stack.uniform(layers=32, kv_heads=8, head_size=128)
    >>> gpu = serving(stack, tokens=8192, longest=32_768, gpu_gib=80, weights_gb=16, value_bytes=2)
    >>> gpu.paged_requests, gpu.reserved_requests
    (57, 14)
    """
    whole_number("tokens", tokens, least=1)
    stack = stack.across(gpus)
    usable_bytes = amount("The GPU's memory", gpu_gib) * GIB * USABLE
    weight_bytes = amount("The size of the weights", weights_gb) * 1e9
    room = max(int(usable_bytes - weight_bytes), 0)

    tokens_in_whole_pages = math.ceil(tokens / PAGE) * PAGE
    paged = stack.bytes(tokens_in_whole_pages, value_bytes) + stack.state_bytes
    if paged == 0:
        raise CtxlabError("This model has no attention cache, so the cache does not limit its requests.")
    reserved = stack.bytes(max(longest, tokens), value_bytes) + stack.state_bytes
    return Serving(room=room, paged=paged, reserved=max(reserved, paged), weights=round(weight_bytes))
