"""What holds for every policy, on any chat and in any budget."""

import json
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxlab
from ctxlab.fitting.result import Outcome
from tests.chats import assistant, system, tool_round, user

PHRASES = [
    "order A-1002",
    "Never ship on Friday.",
    "I paid $42.10.",
    "I will call.",
    "Actually, 7 pm.",
    "好的。",
    "\n",
]
texts = st.lists(st.sampled_from(PHRASES) | st.text(max_size=20), max_size=12).map(" ".join)
results = texts | st.dictionaries(st.text(max_size=6), texts | st.lists(st.integers()), max_size=6).map(json.dumps)
blocks = st.one_of(
    texts.map(lambda text: [user(text)]),
    texts.map(lambda text: [assistant(text)]),
    st.lists(results, min_size=1, max_size=3).map(lambda found: tool_round(*found)),
)


@st.composite
def chats(draw):
    rules = [system(text) for text in draw(st.lists(texts, max_size=2))]
    messages = rules + [message for block in draw(st.lists(blocks, min_size=1, max_size=14)) for message in block]
    return [{**message, "mark": at} for at, message in enumerate(messages)]


@pytest.mark.parametrize("policy", ctxlab.POLICIES)
@given(chat=chats(), share=st.floats(0, 1.2), model=st.sampled_from(["gpt-4o", "words"]))
def test_the_contract(policy, chat, share, model):
    before = deepcopy(chat)
    budget = int(ctxlab.count(chat, model) * share)
    try:
        fitted = ctxlab.fit(chat, window=budget + 30, reply=20, margin=10, policy=policy, model=model)
    except ctxlab.ContextOverflow as overflow:
        assert overflow.needed > overflow.budget == budget
        return
    out = fitted.to_openai()
    # A note is joined to the user's messages beside it, so the parts tell the messages apart where `out` cannot.
    parts = [part.message for part in fitted.parts]
    marks = [message["mark"] for message in parts if "mark" in message]
    user_turns = [message["content"] for message in out if message["role"] == "user"]

    assert chat == before
    assert ctxlab.count(out, model) == fitted.tokens <= budget
    assert sum(fitted.sections.values()) + 20 + 10 + fitted.free == budget + 30
    assert marks == sorted(set(marks))
    assert all(message["role"] == "user" for message in parts if "mark" not in message)
    for message in parts:
        assert message in out or any(message["content"] in turn for turn in user_turns)
    for question in [message for message in chat if message["role"] == "user"][-1:]:
        assert question in parts
    if policy != "truncate":
        assert all(message in out for message in chat if message["role"] == "system")
    for at, message in enumerate(chat):
        results = range(at + 1, at + 1 + len(message.get("tool_calls", [])))
        assert all((result in marks) == (at in marks) for result in results)
    assert len(fitted.fates) == len(chat)
    assert [at for at, f in enumerate(fitted.fates) if f.outcome in (Outcome.KEPT, Outcome.SHORTENED)] == marks
    if share >= 1 and policy != "last_n":
        assert out == chat
