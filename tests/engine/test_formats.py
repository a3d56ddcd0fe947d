import gc
import json
import subprocess
import sys
from collections import Counter
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctxlab
from ctxlab import CtxlabError
from ctxlab.formats.scenario import builtin
from tests.chats import assistant, user
from tests.files import CALL, RESAVED, WANTED, read, zipped

USE = {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Oslo"}}
RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "-3"}]}
CLAUDE = [user("Cold?"), assistant([USE]), user([RESULT]), assistant([{"type": "text", "text": "Yes."}])]


def node(parent, role, text, **more):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}, **more}}


def tree(answer="Yes.", title="Weather"):
    nodes = {"a": node(None, "user", "Cold?"), "b": node("a", "assistant", answer), "z": node("a", "assistant", "No.")}
    return {"title": title, "current_node": "b", "mapping": nodes}


SAME_CHAT = {
    "openai": {"messages": WANTED},
    "anthropic": {"messages": CLAUDE},
    "responses": {"input": [user("Cold?"), {"type": "function_call", "call_id": "c1", **CALL["function"]},
                            {"type": "function_call_output", "call_id": "c1", "output": "-3"}, assistant("Yes.")]},
    "gemini": {"contents": [
        {"role": "user", "parts": [{"text": "Cold?"}]},
        {"role": "model", "parts": [{"function_call": {"id": "c1", "name": "weather", "args": {"city": "Oslo"}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "weather", "response": -3}}]},
        {"role": "model", "parts": [{"text": "Hm", "thought": True}, {"text": "Yes."}]}]},
    "langchain": [
        {"type": "human", "content": "Cold?"},
        {"type": "ai", "content": [USE], "tool_calls": [{"id": "c1", "name": "weather", "args": {"city": "Oslo"}}]},
        {"type": "tool", "content": "-3", "tool_call_id": "c1"}, {"type": "AIMessageChunk", "content": "Yes."}],
    "claude code": [{"type": message["role"], "uuid": f"u{index}", "parentUuid": f"u{index - 1}", "message": message}
                    for index, message in enumerate(CLAUDE)],
    "claude export": [{"chat_messages": [{"sender": "human", "text": "Cold?"},
                                         {"sender": "assistant", "content": [USE, RESULT, "Yes."]}]}],
}  # fmt: skip
SEEDS = [
    *SAME_CHAT.values(),
    [tree()],
    {"conversations": [{"from": "human", "value": "Hi"}, {"from": "function_call", "value": '{"name":"f"}'}]},
    json.loads(builtin("refund").to_json()),
]


@pytest.mark.parametrize("name", SAME_CHAT)
def test_every_format_gives_the_same_transcript(name):
    assert [chat.to_openai() for chat in read(SAME_CHAT[name])] == [WANTED]


def test_another_providers_messages_are_counted_in_full():
    assert ctxlab.count(CLAUDE) == ctxlab.count(WANTED)
    thought = ctxlab.count([user("Hm")]) - ctxlab.count([user("")])
    assert ctxlab.count(SAME_CHAT["gemini"]) == ctxlab.count(WANTED) + thought


@pytest.mark.parametrize("way", RESAVED)
def test_public_files_give_their_totals(public_data, way):
    for name, expected in json.loads((public_data / "formats" / "expected.json").read_bytes()).items():
        chats = read(RESAVED[way]((public_data / "formats" / name).read_text("utf-8-sig")))
        found = Counter(conversations=len(chats))
        for chat in chats:
            for message in chat.to_openai():
                found[message["role"]] += 1
                found["tool_calls"] += len(message.get("tool_calls") or ())
        assert {key: found[key] for key in expected} == expected, name


def test_an_edited_tree_follows_the_current_node():
    [chat] = read([tree()])
    assert chat.to_openai() == [user("Cold?"), assistant("Yes.")]
    assert "branches" in chat.skipped[0]


def test_a_zip_of_many_files_loads_every_conversation(tmp_path):
    files = {"conversations-001.json": [tree(title="B")], "conversations-000.json": [tree(title="A")]}
    (tmp_path / "export.zip").write_bytes(zipped({**files, "user.json": {"id": 1}, "a.png": b"\x89PNG"}))
    chats = ctxlab.load(tmp_path / "export.zip")
    assert [chat.title for chat in chats] == ["A", "B"]
    assert "user.json" in chats[0].skipped[-1]


def test_an_unknown_block_is_reported_and_the_rest_loads():
    [chat] = read([{"chat_messages": [{"sender": "human", "content": [{"type": "hologram"}, "Hi"]}]}])
    assert chat.to_openai() == [user("Hi")]
    assert "hologram" in chat.skipped[0]


@pytest.mark.parametrize("field", [{"refusal": "I cannot."}, {"reasoning_content": "Hm."}, {"audio": {"id": "a"}}])
def test_a_reply_with_no_content_is_kept_if_it_holds_something_else(field):
    messages = [user("Cold?"), {**assistant(None), **field}, user("Well?")]
    [chat] = read(messages)
    assert (chat.to_openai(), chat.skipped) == (messages, ())
    assert ctxlab.count(chat) == ctxlab.count(messages)


def test_importing_ctxlab_does_not_load_pydantic():
    program = "import sys, ctxlab; print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


def test_load_leaves_the_garbage_collector_alone(tmp_path, monkeypatch):
    (tmp_path / "chat.json").write_text(json.dumps(WANTED))
    (tmp_path / "chat.txt").write_text("User: Hi")
    (tmp_path / "export.zip").write_bytes(zipped({"conversations.json": [tree()]}))
    (tmp_path / "scenario.json").write_text(builtin("refund").to_json(), "utf-8")
    spy = Mock()
    for name in ("disable", "enable", "collect", "freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, getattr(spy, name))
    for path in tmp_path.iterdir():
        assert ctxlab.load(path)
    assert spy.mock_calls == []


CYCLE = {"current_node": "a", "mapping": {"a": node("b", "user", "x"), "b": node("a", "assistant", "y")}}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('[\n {"role": "user",, "content": "User: hi"}]', "line 2, column 18"),
        ("", "empty"),
        ("Dear diary", "User:"),
        ("User: a\nSam: b\nUser: c\nSam: d", "Sam"),
        ({"weather": 3}, "No chat"),
        ([{"weather": 3}], "No chat"),
        ([user("Hi"), {"content": "Hello"}], "Chat Completions, but an entry lacks the field 'role'"),
        ("[" * 100_000, "nested"),
        ("[" * 150 + "]" * 150, "nested"),
        ([CYCLE], "cycle"),
        (b"User: caf\xe9", "UTF-8"),
        (b"PK\x03\x04 torn", "ZIP"),
        ({"format": "ctxlab-scenario", "version": 99}, "version"),
        ({"format": "ctxlab-scenario", "version": 1, "messages": [], "model": "someone/model"}, "offline"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_names_its_cause(data, cause):
    with pytest.raises(CtxlabError, match=cause):
        read(data)


def test_size_limits_hold_before_anything_is_unpacked():
    for data in (b" " * 3_000_000, zipped({"conversations.json": b" " * 3_000_000})):
        with pytest.raises(CtxlabError, match="limit of 2 MB"):
            read(data, limit=2_000_000)


def test_a_zip_that_lies_about_its_size_is_refused():
    honest = zipped({"conversations.json": b" " * 3_000_000})
    with pytest.raises(CtxlabError, match="ZIP"):
        read(honest.replace((3_000_000).to_bytes(4, "little"), (10).to_bytes(4, "little")))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "user", "a", "\ud800", "text"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "role", "text", "id"]), inner),
    max_leaves=3,
)


def mutated(value, draw):
    """The document with one value, at any depth, dropped or replaced by junk."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 7)) == 7:
        return draw(JUNK)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 7)) == 7:
        del copy[key]
    else:
        copy[key] = mutated(value[key], draw)
    return copy


@settings(max_examples=1500)
@given(st.sampled_from(SEEDS), st.data())
def test_nothing_but_a_ctxlab_error_comes_out(seed, data):
    try:
        for chat in read(json.dumps(mutated(seed, data.draw))):
            assert ctxlab.fit(chat, window=45, reply=0).tokens <= 45
    except CtxlabError as error:
        assert str(error)


@given(st.binary(max_size=60) | st.text('User:Asit \n*[]{}"`#', max_size=60).map(str.encode), st.integers(0, 300))
def test_nor_from_arbitrary_bytes(data, at):
    archive = zipped({"conversations.json": [tree()]})
    for file in (data, archive[:at] + data + archive[at + len(data) :]):
        try:
            assert read(file)
        except CtxlabError as error:
            assert str(error)


def test_a_part_of_an_unknown_type_comes_back_from_fit_untouched():
    chat = [{**user([{"type": "video_url", "video_url": {"url": "a.mp4"}}]), "name": "ann"}]
    assert ctxlab.fit(chat, window=100_000, reply=0).to_openai() == chat
