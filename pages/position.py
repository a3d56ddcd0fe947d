import streamlit as st

from ctxlab.analysis.position.experiment import MIDDLE
from ctxlab.analysis.position.results import Results
from ctxlab.analysis.position.scores import PUBLISHED_SOURCE
from ctxlab.course.pictures import markup
from ctxlab.course.scenes.position.runs import nearest, recorded_runs
from ctxlab.ui import charts, controls, live, shell
from ctxlab.ui.controls import Number, Selector, Slider, row
from ctxlab.ui.memo import SHARED, private
from ctxlab.ui.panels import experiment
from ctxlab.ui.views import position as view

lesson = shell.explore("position")
words = lesson.words

runs = dict(recorded_runs())
names = {key: view.name_of(words, results) for key, results in runs.items()}
if own_results := experiment.own_results():
    runs[experiment.OWN] = own_results
    names[experiment.OWN] = words.text("explore.own")
run = Selector("run", words.text("explore.run"), default=next(iter(runs), experiment.OWN), options=names)
memo = private() if runs and run.value == experiment.OWN else SHARED


def length_choice(results: Results) -> Selector[int]:
    lengths = results.experiment.lengths
    options = {length: f"{length:,}" for length in lengths}
    return Selector(f"length-{run.value}", words.text("length.label"), default=lengths[-1], options=options)


def scores(results: Results) -> None:
    with row():
        run.menu(width=340)
        length = length_choice(results).show()
    live.show(memo(lesson.draw, "position.measured", run=results, length=length))
    ours, theirs = st.columns(2)
    with ours:
        charts.show(memo(view.heatmap, words, results), words.text("explore.heatmap"))
        live.show(markup.note(words("explore.heatmap")))
    with theirs:
        charts.show(SHARED(view.published, words), words.text("explore.published"))
        live.show(markup.note(words("published.source", source=PUBLISHED_SOURCE)))


def one_prompt(results: Results) -> None:
    design = results.experiment
    question = Number("question", words.text("question.label"), default=1, minimum=1, maximum=design.questions, step=1)
    with row():
        run.menu(width=340)
        fixed = {"length": length_choice(results).show(), "question": question.show()}
    if design.lookalikes:
        varied = Slider(
            "lookalikes", words.text("lookalikes.label"), default=design.lookalikes[-1], stops=design.lookalikes
        )
    else:
        middle = nearest(MIDDLE, design.depths)
        varied = Slider(
            "depth", words.text("depth.label"), default=middle, stops=design.depths, format_value="{}%".format
        )
    live.instrument(view.one_prompt, lesson, results, sliders=[varied], memo=memo, **fixed)


def run_your_own() -> None:
    experiment.panel(words, on_results=lambda: run.set(experiment.OWN))
    if own_results:
        live.show(private()(lesson.draw, "position.measured", run=own_results))


labels = [words.text(f"explore.{name}") for name in ("one_prompt", "scores", "run_your_own")]
opened, tab = controls.tabs(*labels, former={"Heatmap and published curves": labels[1]})
with tab, shell.explained():
    if opened == 2:
        run_your_own()
    elif runs:
        [one_prompt, scores][opened](runs[run.value])
    else:
        live.show(markup.note(words("explore.no_runs")))
