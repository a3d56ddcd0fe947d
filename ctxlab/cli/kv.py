"""`ctxlab kv`: the size of a model's KV cache, and how many requests fit on a GPU."""

import sys
from pathlib import Path

import click

from ctxlab.analysis.kv.config import CONFIG_LIMIT, parse_config
from ctxlab.analysis.kv.serving import Gpus, preset_stack, presets, serving
from ctxlab.analysis.kv.stack import MOST_TOKENS, PRECISIONS, Stack, both_units
from ctxlab.cli.options import as_json
from ctxlab.cli.output import print_json, print_table, say
from ctxlab.core.errors import CtxlabError, unknown, whole_number

#: The sizes that are reported: each one's key in the JSON, and its label in the table.
_LABELS = {
    "bytes": "Attention cache",
    "unwindowed_bytes": "With windows allocated in full",
    "plain_bytes": "By the plain formula",
    "state_bytes": "Fixed state of linear or Mamba layers",
}


@click.command("kv")
@click.argument("model", required=False)
@click.option("--tokens", default=8192, show_default=True, help="The length of each request.")
@click.option("--precision", type=click.Choice(list(PRECISIONS)), default="fp16", show_default=True)
@click.option("--requests", default=1, show_default=True, help="Requests at once.")
@click.option("--layers", default=32, show_default=True, help="With no MODEL.")
@click.option("--kv-heads", default=8, show_default=True, help="With no MODEL.")
@click.option("--head-size", default=128, show_default=True, help="With no MODEL.")
@click.option("--gpu-gib", type=float, help="Say how many requests fit on a GPU with this much memory.")
@click.option("--gpus", default=1, show_default=True, help="How many such GPUs serve the model together.")
@click.option(
    "--weights-gb", type=float, help="What the weights take. [default: at 16 bits, or as the config quantises them]"
)
@as_json
def command(
    *,
    model: str | None,
    tokens: int,
    precision: str,
    requests: int,
    layers: int,
    kv_heads: int,
    head_size: int,
    gpu_gib: float | None,
    gpus: int,
    weights_gb: float | None,
    as_json: bool,
) -> None:
    """Size the KV cache of MODEL: a config.json, "-" for one on standard input, or a preset such as gemma-3-27b."""
    stack = _read_stack(model) if model else Stack.uniform(layers=layers, kv_heads=kv_heads, head_size=head_size)
    whole_number("--tokens", tokens, least=1, most=MOST_TOKENS)
    whole_number("--requests", requests, least=1, most=10**6)
    if stack.is_past_context(tokens):
        say(f"Warning: {tokens:,} tokens is past the model's stated context of {stack.context:,}.", err=True)
    stack = stack.across(gpus)
    value_bytes = PRECISIONS[precision]
    sizes = {
        "bytes": requests * stack.bytes(tokens, value_bytes),
        "unwindowed_bytes": requests * stack.unwindowed_bytes(tokens, value_bytes),
        "plain_bytes": requests * stack.plain_bytes(tokens, value_bytes),
        "state_bytes": requests * stack.state_bytes,
    }

    on_gpu: dict[str, float] = {}
    if gpu_gib is not None:
        if weights_gb is None:
            weights_gb = _default_weights_gb(model, stack)
        on_gpu["weights_gb"] = weights_gb
        cards = Gpus(gpu_gib, cards=gpus)
        for key, paged in (("paged_requests", True), ("reserved_requests", False)):
            fit = serving(stack, cards, tokens=tokens, weights_gb=weights_gb, value_bytes=value_bytes, paged=paged)
            on_gpu[key] = fit.requests

    if as_json:
        is_past_context = stack.is_past_context(tokens)
        print_json({"tokens": tokens, "requests": requests, **sizes, "past_context": is_past_context, **on_gpu})
        return
    print_table(["Layers", "One request", "Bytes"], stack.lines(tokens, value_bytes))
    totals = [[_LABELS[key], size, both_units(size)] for key, size in sizes.items() if size]
    print_table([f"{requests:,} × {tokens:,} tokens", "Bytes", "Size"], totals)
    if on_gpu:
        in_pages, reserving = on_gpu["paged_requests"], on_gpu["reserved_requests"]
        say(f"Requests that fit: {in_pages:,} in pages, {reserving:,} reserving the maximum.")


def _read_stack(model: str) -> Stack:
    # One byte past the limit is enough for parse_config to see that a config is too large.
    most_bytes = CONFIG_LIMIT + 1
    if model == "-":
        return parse_config(sys.stdin.buffer.read(most_bytes))
    if model in presets():
        return preset_stack(model)
    path = Path(model)
    try:
        if path.is_dir():
            path = path / "config.json"
        with path.open("rb") as file:
            return parse_config(file.read(most_bytes))
    except OSError:
        raise unknown("file or preset", model, presets()) from None


def _default_weights_gb(model: str | None, stack: Stack) -> float:
    size = stack.weights_gb(bits=16)
    if size is None:
        raise CtxlabError("Say how much of the GPU the weights take, with --weights-gb.")
    if model not in presets():
        stored = "in 16 bits" if stack.quantized_gb is None else "as it quantises them"
        say(f"The weights are estimated from the config at {size:,.1f} GB {stored}. --weights-gb sets them.", err=True)
    return size
