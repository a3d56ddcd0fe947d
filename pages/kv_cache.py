from dataclasses import replace
from typing import Any

import streamlit as st

from ctxlab.analysis.kv.config import parse_config
from ctxlab.analysis.kv.serving import GPUS, preset_stack, presets
from ctxlab.analysis.kv.stack import PRECISIONS, Stack
from ctxlab.core.json_text import decode
from ctxlab.course.pictures import markup
from ctxlab.course.scenes.kv_cache import explore as view
from ctxlab.course.scenes.kv_cache.parts import HEAD_COUNTS, LAYER_COUNTS, LENGTHS
from ctxlab.ui import charts, controls, live, own_text, settings, shell
from ctxlab.ui.controls import Number, PictureSlider, Selector, Toggle, row, worded
from ctxlab.ui.memo import SHARED, Memo, private

#: The `model` setting for a config.json of the visitor's.
OWN = "own"
MOST_GB = 100_000.0

lesson = shell.explore("kv-cache")
words = lesson.words
say = words.text

tokens = PictureSlider("tokens", say("explore.tokens"), default=8192, stops=LENGTHS, maximum=10**8)
exact_tokens = replace(tokens.field(), label=say("explore.exact_tokens"))
layers = PictureSlider("layers", say("layers.label"), default=32, stops=LAYER_COUNTS)
heads = PictureSlider("heads", say("heads.label"), default=8, stops=HEAD_COUNTS)
size = Number("size", say("explore.size"), default=128, minimum=1, maximum=4096, step=32)
requests = Number("requests", say("explore.requests"), default=32, minimum=1, maximum=100_000, step=1)
precisions = {name: say(f"precision.{name}") for name in PRECISIONS}
precision = Selector("precision", say("precision.label"), default="fp16", options=precisions)
gpus = {name: say("explore.gpu", name=name, gib=gpus.gib) for name, gpus in GPUS.items()}
gpu = Selector("gpu", say("gpu.label"), default="A100 or H100", options=gpus)
paged = Toggle("paged", say("paged.label"), default=True)
models = {OWN: say("explore.own"), **{name: name for name in presets()}}
model = Selector("model", say("model.label"), default="gemma-3-27b", options=models, resets=["weights"])
bits = worded(words, "bits", (16, 8, 4), resets=["weights"])


def chosen_stack() -> tuple[Stack | None, Memo]:
    """The model's layers, and the memo for work on them. There are none until a config.json that is asked for comes."""
    if model.value != OWN:
        return preset_stack(model.value), SHARED
    pasted, uploaded = st.columns(2)
    with pasted:
        text = own_text.area("config", say("explore.paste"), resets=["weights"])
    with uploaded:
        own_text.upload("config", say("explore.upload"), take_upload, max_upload_size=2)
    if not text.strip():
        live.show(markup.note(words("explore.no_config")))
        return None, SHARED
    return private()(parse_config, text.encode()), private()


def take_upload(name: str, data: bytes) -> None:
    """The file's text goes into the box, where the visitor can see it and the tab keeps it."""
    own_text.put("config", decode(data))
    settings.reset("weights")


def own_weights_gb(stack: Stack) -> float | None:
    """Show a field for the weights' size, which follows the config until the visitor types over it."""
    estimate = stack.weights_gb(bits.value)
    default = min(round(estimate or 0.0, 2), MOST_GB)
    size = Number("weights", say("explore.weights"), default=default, minimum=0.0, maximum=MOST_GB, step=1.0)
    if size.show() != default:
        return size.value
    if estimate is not None:
        live.show(markup.note(words("explore.estimated" if stack.quantized_gb is None else "explore.quantized")))
    return estimate


def calculator() -> None:
    with row():
        exact_tokens.show()
        size.show()
        requests.show()
        precision.menu()
    fixed: dict[str, Any] = {"size": size.value, "precision": precision.value, "requests": requests.value}
    live.instrument(lesson.draw, "kv_cache.formula", sliders=[tokens, layers, heads], **fixed)
    series = view.attention_curves(words, layers=layers.value, heads=heads.value, **fixed)
    figure = charts.curves(series, x_title=say("explore.curves.x"), y_title=say("explore.curves.y"))
    charts.show(figure, say("explore.curves.alt"))


def real_models() -> None:
    with row():
        model.menu()
        exact_tokens.show()
        precision.menu()
    stack, memo = chosen_stack()
    if stack:
        live.instrument(view.real_model, lesson, sliders=[tokens], memo=memo, model=stack, precision=precision.value)


def on_a_gpu() -> None:
    fields = row()
    with fields:
        model.menu()
        exact_tokens.show()
        precision.menu(width=170)
        gpu.menu()
    stack, memo = chosen_stack()
    if not stack:
        return
    if stack.quantized_gb is None:
        with fields:
            bits.show()
    weights = own_weights_gb(stack) if model.value == OWN else None
    fixed = {"gpu": gpu.value, "bits": bits.value, "precision": precision.value, "paged": paged.show()}
    live.instrument(
        lesson.draw, "kv_cache.requests_that_fit", sliders=[tokens], memo=memo, model=stack, weights=weights, **fixed
    )


controls.tabs(
    {say("explore.calculator"): calculator, say("explore.real_models"): real_models, say("explore.on_a_gpu"): on_a_gpu}
)
