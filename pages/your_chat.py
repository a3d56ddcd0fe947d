"""The audit of a visitor's own chat: what happened, and then what trimming would change."""

import streamlit as st

from ctxlab.analysis.audit.advice import python_lines
from ctxlab.policies import DEFAULT, POLICIES
from ctxlab.ui import jobs, live, pool, working
from ctxlab.ui.controls import Number, Selector, Toggle, row
from ctxlab.ui.scenarios import offer_own
from pages.your_chat_panels import audit as panel
from pages.your_chat_panels import loader


def show_what_happened(opened: jobs.Opened) -> None:
    live.show(opened.run_picture)
    st.header("What to change", anchor=False)
    live.show(opened.findings)
    st.header("How full the calls were", anchor=False)
    live.show(opened.how_full)


def show_what_if(loaded: loader.Loaded) -> None:
    st.header("What if it were trimmed?", anchor=False)
    st.caption("This part did not happen. It replays the same calls within a token budget that you can change.")
    with row():
        panel.budget_field(loaded, "window").show()
        has_every_policy = Toggle("every", "Compare every policy", default=False).show()
    with st.expander("Add text to track, reserve room, or change the model"):
        panel.more_fields(loaded)
    asked = panel.question(loaded)
    is_shared = loaded.is_sample and not asked.added
    if not loaded.is_sample:
        offer_own(asked, call_field(loaded).value)

    with working.place_for("what-if", (asked, has_every_policy)), live.explained("what-if"):
        compared = working.result("Replaying the calls", jobs.compared, asked, has_every_policy, is_shared=is_shared)
        live.show(compared.table)
        if compared.advised:
            st.code(python_lines(compared.advised, asked.budget), wrap_lines=True)
        if not (compared.is_too_short and asked.is_opening_budget):
            show_one_call(loaded, asked, is_shared=is_shared)


def call_field(loaded: loader.Loaded) -> Number[int]:
    calls = loaded.opened.calls
    return Number("call", "Go to call", default=calls, minimum=1, maximum=calls, step=1)


def show_one_call(loaded: loader.Loaded, asked: jobs.Question, *, is_shared: bool) -> None:
    st.subheader(f"Call {call_field(loaded).value:,} of {loaded.opened.calls:,}", anchor=False)
    with row():
        call = call_field(loaded).show()
        policy = Selector("policy", "Policy", default=DEFAULT, options=list(POLICIES)).menu(width=170)
        wants_files = st.button("Download")
    one_call = working.result("Fitting the call", jobs.one_call, asked, policy, call, is_shared=is_shared)
    live.show(one_call.picture, one_call.fates)
    st.code(panel.fit_command(loaded, asked, policy=policy, call=call), language="bash", wrap_lines=True)
    if wants_files:
        panel.downloads(asked, policy=policy, call=call, fits=one_call.fits)


pool.warm_up()
st.title("Your chat", anchor=False)
top = st.container()
body = working.place_for("audit", loader.which_chat())
loaded_chat = None
with top, live.explained("reading"):
    loaded_chat = loader.panel()
if loaded_chat:
    with body, live.explained("audit"):
        show_what_happened(loaded_chat.opened)
        show_what_if(loaded_chat)
