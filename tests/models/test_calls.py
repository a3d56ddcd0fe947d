from itertools import pairwise

import pytest

from ctxlab import POLICIES, Evidence, count
from ctxlab.core.budget import Budget
from ctxlab.fitting.api import prepare
from ctxlab.fitting.pipeline import Extras, build
from ctxlab.formats.scenario import builtin
from ctxlab.models import (
    CallCap,
    CallFailed,
    CappedModel,
    ModelError,
    ModelSummariser,
    PromptCut,
    PromptTooLong,
    ServerModel,
    ask,
)
from ctxlab.policies import Summarise
from tests.chats import small_talk, user
from tests.mock_server import REASONING_TOKENS, completion, mock_server, ollama, reasoning_model


def model(server):
    return ServerModel("mock", server.url, "hunter2", timeout=0.4)


def test_a_reply_carries_its_stop_reason_usage_and_latency():
    with mock_server(lambda number, request: "length" if number == 2 else None) as server:
        whole, cut = (model(server)([user("hi")], 5) for _ in range(2))
    assert (whole.cut, cut.cut, whole.prompt_tokens, whole.reply_tokens) == (False, True, 8, 4)
    assert whole.seconds > 0


@pytest.mark.parametrize(
    ("fault", "kind", "cause"),
    [
        ("timeout", CallFailed, "timed out"),
        (429, CallFailed, "429"),
        (500, CallFailed, "500"),
        (400, PromptTooLong, "too long"),
        ("vllm", PromptTooLong, "too long"),
        ("no temperature", ModelError, "refused the call"),
        ("output limit", CallFailed, "4,101 tokens on reasoning"),
        (completion("", stop="length"), CallFailed, "4,101 tokens on reasoning"),
        (completion(None, stop="content_filter"), CallFailed, "content filter"),
        (completion(None, refusal="No."), CallFailed, "refused to answer"),
        (completion(None, stop="tool_calls"), CallFailed, "called a tool"),
        (completion(12), CallFailed, "not a chat completion"),
        ({"choices": []}, CallFailed, "not a chat completion"),
        (401, ModelError, "key is wrong"),
        ("empty", CallFailed, "empty"),
        ("cut", PromptCut, "4,096"),
    ],
)
def test_each_fault_has_a_clear_message_with_no_secret(fault, kind, cause):
    with mock_server(lambda number, request: fault) as server, pytest.raises(kind, match=cause) as raised:
        model(server)([user("word " * 12_000)], 5)
    assert "hunter2" not in str(raised.value)
    assert "127.0.0.1" not in str(raised.value)


def test_the_fallback_drops_evidence_then_summarises_then_gives_up():
    arguments = (builtin("billing").chat, Budget(32_000, 100), POLICIES["sliding"], Extras(builtin("billing").evidence))
    with mock_server(lambda number, request: 400 if number < 4 else None) as server:
        answered = ask(model(server), *arguments)
    assert [step.split()[-1] for step in answered.steps] == ["KB-118", "KB-340", "history"]
    with mock_server(lambda number, request: 400) as server, pytest.raises(PromptTooLong, match="narrower question"):
        ask(model(server), *arguments)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("messages", [1, 3, 7, 301])
def test_each_fallback_is_smaller_drops_one_passage_and_keeps_the_best(messages, policy):
    prompts = []

    def refuse(prompt, max_tokens):
        prompts.append(prompt)
        raise PromptTooLong("Too long.")

    evidence = [Evidence(f"KB-{rank}", "Refunds take five days. " * 9) for rank in range(3)]
    with pytest.raises(PromptTooLong):
        ask(refuse, prepare(small_talk(messages)), Budget(3000, 10), POLICIES[policy], Extras(evidence))
    assert [str(prompt).count("KB-") for prompt in prompts[:3]] == [3, 2, 1]
    assert "KB-0" in str(prompts[-1])
    assert all(count(before) > count(after) for before, after in pairwise(prompts))


@pytest.mark.parametrize("fault", [None, 500, "empty"])
def test_a_model_writes_the_summary_or_leaves_the_history_alone(fault):
    budget = Budget(2000, 0)
    with mock_server(lambda number, request: fault) as server:
        fitted = build(builtin("billing").chat, budget, Summarise(summariser=ModelSummariser(model(server))))
    assert [note.text for note in fitted.choice.notes] == ([] if fault else ["I do not know."])
    assert bool(fitted.failure) == bool(fault)


def test_calls_are_capped_for_each_visitor_and_for_the_server():
    shared = CallCap("this server", 3)
    with mock_server() as server:
        for calls, whose in ((2, "one visitor"), (1, "this server")):
            visitor = CappedModel(model(server), [CallCap("one visitor", 2), shared])
            for _ in range(calls):
                visitor([user("hi")], 5)
            with pytest.raises(ModelError, match=whose):
                visitor([user("hi")], 5)
    assert len(server.requests) == 3


@pytest.mark.parametrize(("fault", "server_used"), [(500, 0), (401, 0), (400, 0), ("empty", 1)])
def test_a_failure_costs_the_visitor_nothing_and_the_server_only_if_it_was_billed(fault, server_used):
    visitor, shared = CallCap("one visitor", 2), CallCap("this server", 2, guards_bill=True)
    with mock_server(lambda number, request: fault) as server, pytest.raises(ModelError):
        CappedModel(model(server), [visitor, shared])([user("hi")], 5)
    assert (visitor.used, shared.used) == (0, server_used)


@pytest.mark.parametrize(("reported", "read"), [("12", 12), (12.0, 12), ("many", None), ([], None), (-1, None)])
def test_a_count_of_any_type_is_read_or_left_out(reported, read):
    body = completion(
        [{"type": "text", "text": "Hi"}], usage={"prompt_tokens": reported, "completion_tokens": reported}
    )
    with mock_server(lambda number, request: body) as server:
        reply = model(server)([user("hi")], 5)
    assert (reply.text, reply.prompt_tokens, reply.reply_tokens) == ("Hi", read, read)


def test_a_reasoning_model_answers_and_its_ways_are_learnt_once():
    with mock_server(reasoning_model) as server:
        reasoner = model(server)
        assert reasoner([user("hi")], 48).text == "I do not know."
        learning = len(server.requests)
        assert reasoner([user("hi")], 48).text == "I do not know."
    assert len(server.requests) == learning + 1
    assert reasoner.identity.settings == {}


@pytest.mark.parametrize(
    "ran_out",
    ["output limit", completion("<think>Maybe 12", stop="length"), completion("It", stop="length", reasoning="Hm")],
)
def test_a_model_that_reasons_gets_as_much_room_as_the_context_has(ran_out):
    def fault(number, request):
        if request["max_tokens"] > 2000:
            return "vllm"
        return ran_out if request["max_tokens"] < REASONING_TOKENS else completion("<think>12?</think> It is 13.")

    with mock_server(fault) as server:
        assert model(server)([user("hi")], 48).text == "It is 13."


@pytest.mark.parametrize("tokens_per_token", [0.9, 1.0, 1.3])
@pytest.mark.parametrize("turns", [6, 14, 18, 20, 22, 25])
def test_dropped_messages_are_noticed_whatever_the_tokenizer(turns, tokens_per_token):
    messages = [{"role": "system", "content": "Be brief."}, *[user("word " * 200)] * turns]
    with mock_server(ollama(4096, tokens_per_token)) as server:
        patient = ServerModel("mock", server.url)
        if count(messages) * tokens_per_token <= 4096:
            assert patient(messages, 5).text == "Hello."
        else:
            with pytest.raises(PromptCut):
                patient(messages, 5)
