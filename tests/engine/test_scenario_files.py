import json

import pytest

import ctxlab
from ctxlab import CtxlabError, fit
from ctxlab.formats import read_scenarios
from ctxlab.formats.scenario import builtin
from tests.api_requests import long_run
from tests.chats import user


def test_a_scenario_file_comes_back_whole():
    text = builtin("billing").to_json()
    assert read_scenarios(text.encode())[0].to_json() == text


def read_scenario(**fields):
    document = {"format": "ctxlab-scenario", "version": 1, "messages": [user("Hi")], **fields}
    return read_scenarios(json.dumps(document).encode())[0]


def test_a_scenario_file_may_hold_unknown_keys_and_any_value_as_text():
    scenario = read_scenario(
        author="Ann",
        title=2024,
        summary=None,
        reminder="\ud800",
        request=[],
        facts=[{"name": 7, "spellings": [4417, 1.5, True], "weight": 2}],
        evidence=[{"source": 1, "text": ["a"], "score": 0.5}],
    )
    assert (scenario.conversation.title, scenario.summary, scenario.reminder) == ("2024", "None", "\ud800")
    assert scenario.conversation.request == {}
    assert (scenario.facts[0].name, scenario.facts[0].spellings) == ("7", ("4417", "1.5", "True"))
    assert scenario.evidence == (ctxlab.Evidence(source="1", text="['a']"),)
    assert (scenario.model, scenario.window, scenario.reply, scenario.margin) == ("gpt-4o", 8000, 1000, 0)


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"window": "8000"}, "window", "integer .it is '8000'"),
        ({"window": 0}, "window", "greater than or equal to 1"),
        ({"reply": True}, "reply", "integer .it is True"),
        ({"margin": 10**13}, "margin", "less than or equal to"),
        ({"model": "someone/model"}, "model", "offline"),
        ({"messages": "Hi"}, "messages", "list"),
        ({"request": 3}, "request", "an object"),
        ({"facts": ["4417"]}, "facts[0]", "an object"),
        ({"facts": [{"name": "a"}]}, "facts[0].spellings", "lacks"),
        ({"facts": [{"name": "a", "spellings": "4417"}]}, "facts[0].spellings", "list"),
        ({"facts": [{"name": "a", "spellings": [" "]}]}, "facts[0].spellings", "needs some text"),
        ({"facts": [{"name": "a", "spellings": ["b"], "needed_at": 1}]}, "facts[0].needed_at", "equal to 2"),
        ({"usage": [{"index": 1, "input": 5}]}, "usage[0].index", "past the last message"),
        ({"compactions": [{"index": 1}]}, "compactions[0]", "that of a message"),
        ({"evidence": [{"source": "a"}]}, "evidence[0].text", "lacks"),
    ],
)
def test_a_bad_scenario_file_names_the_field_and_the_cause(fields, field, cause):
    with pytest.raises(CtxlabError, match=cause) as raised:
        read_scenario(**fields)
    assert repr(field) in str(raised.value)


@pytest.mark.parametrize("api", ["anthropic", "responses", "gemini"])
def test_a_providers_request_counts_the_same_once_it_is_saved(api):
    [original] = read_scenarios(json.dumps(long_run(api)).encode())
    [saved] = read_scenarios(original.to_json().encode())
    assert [block.tokens for block in saved.chat.blocks] == [block.tokens for block in original.chat.blocks]
    assert saved.chat.tokens == original.chat.tokens
    assert saved.conversation.to_openai() == original.conversation.to_openai()
    assert "ctxlab_" not in json.dumps(fit(saved.conversation, window=6000, reply=0).to_request())
