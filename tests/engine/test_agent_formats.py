"""Gemini CLI, OpenCode 2 and ATIF, and what no log may lose."""

import json

import pytest

import ctxlab
from ctxlab.analysis.calls import Log
from ctxlab.analysis.own_messages import own_messages
from ctxlab.core.conversation import Compaction, Usage
from ctxlab.formats import read_scenarios
from ctxlab.formats.scenario import Scenario
from tests.chats import assistant, system, user
from tests.engine.test_logs import CODEX, claude_log, jsonl, replied, said, tokens
from tests.files import RESAVED, WANTED, read

NEW_YEAR, NEW_YEAR_IN_SECONDS = "2026-01-01T00:00:00.000Z", 1767225600.0
CITY = {"city": "Oslo"}

HEADER = {"sessionId": "s", "projectHash": "p"}
ASKED = {"id": "1", "type": "user", "content": [{"text": "Cold?"}]}
RESULT = {"functionResponse": {"id": "c1", "name": "weather", "response": "-3"}}
CALLING = {
    "id": "2",
    "type": "gemini",
    "content": "",
    "model": "gemini-2.5-pro",
    "timestamp": NEW_YEAR,
    "tokens": {"input": 100, "cached": 60, "output": 5, "thoughts": 2},
}
CALLED = {**CALLING, "toolCalls": [{"id": "c1", "name": "weather", "args": CITY, "result": [RESULT]}]}
ANSWERED = {"id": "3", "type": "gemini", "content": "Yes."}
GEMINI_LINES = [HEADER, ASKED, {"$set": {"lastUpdated": NEW_YEAR}}, CALLING, CALLED, ANSWERED]

TOOL = {"type": "tool", "id": "c1", "name": "weather"}
OPENCODE = [
    {"type": "user", "text": "Cold?", "time": {"created": 0}},
    {
        "type": "assistant",
        "model": {"id": "gemini-2.5-pro"},
        "time": {"created": NEW_YEAR_IN_SECONDS * 1000},
        "tokens": {"input": 40, "output": 5, "reasoning": 2, "cache": {"read": 60, "write": 0}},
        "content": [{**TOOL, "state": {"input": CITY, "content": [{"type": "text", "text": "-3"}]}}],
    },
    {"type": "assistant", "content": [{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "Yes."}]},
]

STEPS = [
    {"source": "user", "message": "Cold?"},
    {
        "source": "agent",
        "message": "",
        "model_name": "gemini-2.5-pro",
        "timestamp": NEW_YEAR,
        "tool_calls": [{"tool_call_id": "c1", "function_name": "weather", "arguments": CITY}],
        "observation": {"results": [{"source_call_id": "c1", "content": "-3"}]},
        "metrics": {"prompt_tokens": 100, "cached_tokens": 60, "completion_tokens": 7},
    },
    {"source": "agent", "message": [{"type": "text", "text": "Yes."}]},
]

LOGS = {
    "gemini json": json.dumps({**HEADER, "messages": [ASKED, CALLED, ANSWERED]}),
    "gemini jsonl": jsonl(GEMINI_LINES),
    "gemini result twice": jsonl([HEADER, ASKED, CALLED, {"id": "r", "type": "user", "content": [RESULT]}, ANSWERED]),
    "opencode 2": json.dumps({"info": {}, "messages": OPENCODE}),
    "atif": json.dumps({"schema_version": "ATIF-v1.7", "agent": {"name": "a"}, "steps": STEPS}),
    "bare steps": json.dumps(STEPS),
    "steps under a key": json.dumps({"run": {"history": STEPS}}),
}


@pytest.mark.parametrize("way", RESAVED)
@pytest.mark.parametrize("name", LOGS)
def test_the_same_run_in_each_format(name, way):
    [chat] = read(RESAVED[way](LOGS[name]))
    assert chat.to_openai() == WANTED
    assert chat.usage == {1: Usage(100, cached=60, output=7, model="gemini-2.5-pro", at=NEW_YEAR_IN_SECONDS)}
    assert (chat.request, chat.side_usage) == ({"model": "gemini-2.5-pro"}, ())


def test_a_rewound_gemini_call_is_still_billed():
    [chat] = read(jsonl([*GEMINI_LINES, {"$rewindTo": "2"}]))
    assert (chat.messages, [call.input for call in chat.side_usage]) == ([user("Cold?")], [100])


SUMMARY = {"id": "4", "type": "user", "content": "<state_snapshot>Cold.</state_snapshot>"}


@pytest.mark.parametrize(
    "rewrite", [[{"$set": {"messages": [SUMMARY, ANSWERED]}}], [SUMMARY, {"$patch": {"removeIds": ["1", "2"]}}]]
)
def test_a_gemini_compaction_keeps_the_calls_before_it(rewrite):
    [chat] = read(jsonl([*GEMINI_LINES, *rewrite]))
    assert (chat.to_openai()[:4], chat.compactions) == (WANTED, (Compaction(4, kept_from=3),))


def test_an_opencode_2_compaction_and_attached_text():
    compaction = {"type": "compaction", "status": "completed", "summary": "Cold.", "recent": "Yes."}
    asked = {"type": "user", "text": "And?", "files": [{"mime": "text/plain", "data": "T3Nsbw=="}]}
    [chat] = read({"messages": [*OPENCODE, compaction, asked]})
    assert chat.since_compaction().messages == [user("Cold.\n\nYes."), user("And?\n\nOslo")]


def test_an_atif_compaction_and_output_without_a_call():
    extra = {"context_management": {"type": "compaction", "boundary": "replace"}}
    steps = [
        {"source": "system", "message": "Be brief."},
        *STEPS,
        {
            "source": "system",
            "message": "Compacted",
            "observation": {"results": [{"content": "Cold."}]},
            "extra": extra,
        },
        {"source": "agent", "message": "ls", "observation": {"results": [{"content": "a.txt"}]}},
    ]
    [chat] = read({"steps": steps})
    assert chat.since_compaction().messages == [system("Be brief."), user("Cold."), assistant("ls"), user("a.txt")]


def test_steps_with_roles_keep_their_calls_and_observations():
    call = {"id": "c1", "name": "weather", "arguments": CITY}
    steps = [
        {"role": "user", "message": "Cold?"},
        {"role": "assistant", "message": "", "tool_calls": [call], "observation": "-3"},
        {"role": "assistant", "message": "Yes."},
    ]
    assert read(steps)[0].to_openai() == WANTED


def test_a_list_of_events_is_refused():
    events = [{"source": "agent", "action": "run", "message": "ls", "response": {"messages": [assistant("ls")]}}] * 3
    for file in (events, {"history": events}):
        with pytest.raises(ctxlab.CtxlabError, match="list of events"):
            read(file)


@pytest.mark.parametrize(("name", "kind"), [("gemini jsonl", "gemini"), ("opencode 2", "assistant")])
def test_a_message_of_an_unknown_type_is_not_skipped(name, kind):
    with pytest.raises(ctxlab.CtxlabError, match="has the type 'other'"):
        read(LOGS[name].replace(f'"type": "{kind}"', '"type": "other"', 1))


def test_a_claude_code_message_of_an_unknown_type_is_not_bookkeeping():
    with pytest.raises(ctxlab.CtxlabError, match="has the type 'other'"):
        read(claude_log(said("Cold?", type="other"), replied("Yes.", "a")))


def test_zstd_is_named():
    with pytest.raises(ctxlab.CtxlabError, match="packed with zstd"):
        read(b"\x28\xb5\x2f\xfd\x04\x58\x11\x00\x00{}")


@pytest.mark.parametrize("prompt", ["In Celsius.", [{"type": "text", "text": "In Celsius."}]])
def test_what_is_typed_in_mid_run_is_the_users_message(prompt):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt}}
    [chat] = read(claude_log(said("Cold?"), replied("Hm.", "a"), queued, replied("Yes.", "b")))
    assert chat.messages == [user("Cold?"), assistant("Hm."), user("In Celsius."), assistant("Yes.")]


def test_claude_codes_whole_bill_is_read_and_saved():
    reply = {**replied("Yes.", "a", output=3.0), "timestamp": NEW_YEAR}
    reply["message"]["model"] = "claude-opus-4-5"
    reply["message"]["usage"]["cache_creation"] = {"ephemeral_1h_input_tokens": 15}
    [chat] = read(claude_log(said("Cold?"), reply, {**replied("Looking.", "b"), "isSidechain": True}))
    [saved] = read(Scenario(chat).to_json())
    for log in (chat, saved):
        assert log.usage == {1: Usage(123, 100, 20, 3, 15, "claude-opus-4-5", NEW_YEAR_IN_SECONDS)}
        assert log.side_usage == (Usage(123, 100, 20, 5),)


def test_codex_cache_writes_and_a_call_that_left_no_reply():
    last = tokens(130, 350)
    last["payload"]["info"]["last_token_usage"]["cache_write_input_tokens"] = 30
    [chat] = read(jsonl([*CODEX, {"type": "turn_context", "payload": {"model": "gpt-5"}}, last]))
    assert chat.side_usage == (Usage(130, 50, 30, 7, model="gpt-5"),)


def test_a_chatgpt_export_names_its_model():
    message = {"author": {"role": "assistant"}, "content": {"parts": ["Hi"]}, "metadata": {"model_slug": "gpt-5"}}
    [scenario] = read_scenarios(json.dumps({"mapping": {"a": {"message": message}}}).encode())
    assert scenario.model == "gpt-5"


@pytest.mark.parametrize("label", ["Billing Agent", "IT Support Agent"])
def test_a_second_agent_is_not_asked_about(label):
    [chat] = read(f"Customer: Hi\nSupport Agent: One moment.\n{label}: Refunded\nCustomer: Thanks.")
    assert chat.messages == [user("Hi"), assistant("One moment."), assistant("Refunded"), user("Thanks.")]


def test_a_logs_own_fields_are_not_sent_on_but_a_requests_are():
    def fitted(**fields):
        return ctxlab.fit(read({"messages": [user("Hi")], **fields})[0], window=100, reply=0).to_request()

    assert fitted(needs={}, seed=1) == {"messages": [user("Hi")], "seed": 1}
    assert fitted(model="gpt-4o", top_k=3) == {"messages": [user("Hi")], "model": "gpt-4o", "top_k": 3}


GEMINI_REQUEST = {"contents": [{"role": role, "parts": [{"text": "word " * 20}]} for role in ["user", "model"] * 4]}


@pytest.mark.parametrize("window", range(90, 200, 20))
def test_a_providers_request_fits_the_same_from_its_scenario_file(window):
    [chat] = read(GEMINI_REQUEST)
    [saved] = read(Scenario(chat).to_json())
    first, second = (ctxlab.fit(each, window=window, reply=0, policy="sliding") for each in (chat, saved))
    assert first.to_request() == second.to_request()


def test_an_edited_scenario_file_counts_over_its_original():
    file = json.loads(Scenario(read(GEMINI_REQUEST)[0]).to_json())
    file["messages"] = [user("Hi")]
    assert ctxlab.fit(read(file)[0], window=100, reply=0).messages == [user("Hi")]


def test_usage_that_a_message_holds_is_read():
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 60}}
    extra = {"response": {"model": "gpt-5", "created": NEW_YEAR_IN_SECONDS, "usage": usage}}
    replies = [{**assistant(text), "extra": extra} for text in ("", "Yes.")]
    [chat] = read({"messages": [user("Cold?"), *replies]})
    billed = Usage(100, cached=60, output=7, model="gpt-5", at=NEW_YEAR_IN_SECONDS)
    assert (chat.usage, chat.side_usage) == ({1: billed}, (billed,))


@pytest.mark.parametrize("source", [{}, {"sourceToolUseID": "c1"}])
def test_a_skills_text_is_named_as_the_agents(source):
    [chat] = read(claude_log(said("Review it."), said("Review with care.", isMeta=True, **source)))
    [saved] = read(Scenario(chat).to_json())
    assert chat.messages == saved.messages == [user("Review it."), {**user("Review with care."), "name": "agent"}]


def test_a_trajectory_may_open_with_an_empty_step_and_spell_agent_in_capitals():
    steps = [{"source": "system", "message": None}, *STEPS[:2], {**STEPS[2], "source": " AGENT "}]
    assert read({"schema_version": "ATIF-v1.7", "steps": steps})[0].to_openai() == WANTED


@pytest.mark.parametrize("kind", ["TEXT", " text ", "other"])
def test_a_text_of_an_unknown_type_is_read_as_its_words(kind):
    part = {"type": kind, "text": "Cold?"}
    vercel = [{"role": "user", "parts": [part]}]
    opencode = [{"info": {"role": "user"}, "parts": [part]}]
    log = claude_log(said([{"type": "tool_result", "tool_use_id": "c1", "content": [part]}]))
    for file in (vercel, opencode, log):
        assert read(file)[0].messages[0]["content"] == "Cold?"


@pytest.mark.parametrize(("total", "notes"), [(90, 0), (100, 0), (130, 1)])
def test_a_total_that_the_calls_do_not_explain_is_reported(total, notes):
    trajectory = {"steps": STEPS, "final_metrics": {"total_prompt_tokens": total}}
    export = {"messages": OPENCODE[:2], "info": {"tokens": {"input": total}}}
    note = "Skipped input tokens that the log's total counts, but none of its calls (30)."
    for file in (trajectory, export):
        assert read(file)[0].skipped == (note,) * notes


def test_an_answer_that_claude_code_wrote_itself_is_no_call():
    own = {"type": "assistant", "message": {**assistant("No response requested."), "model": "<synthetic>"}}
    real = {"type": "assistant", "message": {**assistant("Done."), "model": "claude-sonnet-4-5"}}
    [chat] = read(claude_log(said("/exit"), own, said("Go on."), real))
    assert len(Log.of(Scenario(chat)).calls) == 1
    assert "wrote itself" in chat.skipped[0]


def test_a_tool_with_no_name_is_not_called_none():
    [chat] = read([user("Cold?"), assistant([{"type": "tool_use", "id": "c1", "name": None, "input": {}}])])
    assert chat.messages[1]["tool_calls"][0]["function"]["name"] == ""


@pytest.mark.parametrize(
    "text", ["[1, 2]", "[true]", "[null]", "[-1.5]", "42", "null", '"Hi"', "1\n2", '[1,\n{"a": 2}]']
)
def test_valid_json_without_a_chat_is_called_json(text):
    with pytest.raises(ctxlab.CtxlabError, match="No chat was found"):
        read(text)


@pytest.mark.parametrize("entry", ["Hi", None, 3, []])
def test_saving_a_scenario_names_a_message_that_is_not_an_object(entry):
    scenario = Scenario.from_dict({"format": "ctxlab-scenario", "version": 1, "messages": [user("Hi"), entry]})
    with pytest.raises(ctxlab.CtxlabError, match="Entry 2 of the chat is not a dict"):
        scenario.to_json()


def test_a_skills_text_is_not_one_of_the_persons_messages():
    [chat] = read(claude_log(said("Review my branch."), said("Review with care.", isMeta=True)))
    assert [entry.text for entry in own_messages(Scenario(chat))] == ["Review my branch."]
