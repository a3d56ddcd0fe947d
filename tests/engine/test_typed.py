"""Typed transcripts: who speaks, and what happens when that is not clear."""

import pickle

import pytest

from ctxlab import CtxlabError
from ctxlab.formats import UnclearSpeaker, typed
from tests.chats import assistant, system, user
from tests.files import RESAVED, read


def messages(text, **speakers):
    return read(text, speakers=speakers)[0].to_openai()


@pytest.mark.parametrize("way", RESAVED)
@pytest.mark.parametrize(
    "text",
    [
        "User: Cold?\nAssistant: Yes.",
        "My chat, 3 May\n=====\nUSER : Cold?\nassistant:\nYes.\n",
        "**User:** Cold?\n**Assistant**: Yes.",
        "[10:02] Customer: Cold?\n[10:03] Agent: Yes.",
        "## User\nCold?\n## Assistant\nYes.",
        "You said:\nCold?\nChatGPT said:\nYes.",
        "```\nHuman: Cold?\nAI: Yes.\n```",
        "\x1b[32mUser: Cold?\x1b[0m\n\u200bAssistant: Yes.",
        '```json\n[{"role": "user", "content": "Cold?"}, {"role": "assistant", "content": "Yes."}]\n```',
    ],
)
def test_typed_transcripts(text, way):
    assert read(RESAVED[way](text))[0].to_openai() == [user("Cold?"), assistant("Yes.")]


@pytest.mark.parametrize(
    ("asker", "answerer"),
    [
        ("User:", "GPT-4:"),
        ("**User:**", "**GPT-4o:**"),
        ("User:", "AI Assistant:"),
        ("👤 User:", "🤖 Assistant:"),
        ("### 🧑‍💻 User\n", "### **🤖 Claude 3.5 Sonnet**\n"),
        ("Customer:", "Support Agent:"),
        ("Customer 1:", "Customer Service Representative:"),
        ("Ann (customer):", "Sam (Agent):"),
        ("Me:", "gemini-2.5-pro:"),
        ("Q:", "A:"),
        ("- User:", "- Assistant:"),
        ("> User:", "Assistant:"),
        ("用户：", "助手："),
        ("User (10:02):", "Assistant 10:03 PM:"),
    ],
)
def test_names_of_speakers(asker, answerer):
    assert messages(f"{asker} Cold?\n{answerer} Yes.\n" * 2) == [user("Cold?"), assistant("Yes.")] * 2


@pytest.mark.parametrize(
    "time",
    [
        "10:03 ",
        "10:03 AM ",
        "10:03pm - ",
        "10:03\u202fAM\u00a0",
        "[10:03]\u00a0",
        "[Jan 5, 10:02] ",
        "(5 janv. 2026 10:02) ",
        "Jan 5, 2026 at 10:02 a.m. | ",
        "1/5/26, 10:02 - ",
        "2026-01-05T10:02:03.120Z ",
    ],
)
def test_a_time_before_the_name(time):
    assert messages(f"{time}User: Cold?\n{time}Assistant: Yes.") == [user("Cold?"), assistant("Yes.")]


@pytest.mark.parametrize(
    "inside",
    [
        "Model: X200\n```\nuser: root\n```",
        "User: admin\nPassword: none",
        "System: Windows 11",
        "Operating System: Linux\nUser Agent: curl",
        "- Assistant: can read\n- Human: can write",
        "Note: it broke on Monday.\nhttps://example.com",
        "```\nHuman: Hi\nAssistant: Hello\n```",
    ],
)
def test_a_label_inside_a_message_is_not_a_speaker(inside):
    chat = messages(f"Human: It broke.\n{inside}\nAssistant: So:\n{inside}\nHuman: Thanks.")
    assert chat == [user(f"It broke.\n{inside}"), assistant(f"So:\n{inside}"), user("Thanks.")]


def test_a_speakers_name_that_was_read_as_text_is_reported():
    [chat] = read("Human: It broke.\nUser: admin\nAssistant: Oh.")
    assert "'User' in line 2" in chat.skipped[0]


@pytest.mark.parametrize("unclosed", ["```", "```python"])
@pytest.mark.parametrize("later", ["Fine.", "```\nb\n```", "```python\nb\n```"])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_an_unclosed_fence_hides_no_speaker(unclosed, later, gap):
    chat = messages(f"User:{gap}{unclosed}\na\nAssistant: Oh.\nUser: Well?\nAssistant:{gap}{later}\nUser: Thanks.")
    assert [message["content"] for message in chat] == [f"{unclosed}\na", "Oh.", "Well?", later, "Thanks."]


def test_an_agent_who_takes_over_from_a_bot_is_the_assistant():
    chat = messages("Customer: Hi\nBot: Hello\nCustomer: A person!\nAgent: I will refund it.\nCustomer: Good.")
    assert chat[3] == assistant("I will refund it.")


@pytest.mark.parametrize(
    ("text", "labels", "line"),
    [
        ("Customer: Hi\nBot: Hello\nCustomer: A person!\nAgent: I will refund it.", ("Agent",), 4),
        ("Customer: Hi\nBot: One moment.\nAgent: I will refund it.\nCustomer: Good.", ("Agent",), 3),
        ("Customer: Hi\nBot: Hello\nCustomer: A person!\nSam Lee: I will refund it.", ("Sam Lee",), 4),
        ("Customer: Hi\nBot: Hello\nCustomer: A person!\nSam: ok\nCustomer: Good.", ("Sam",), 4),
        ("10:01 User: Hi\n10:02 Bot: One moment.\n10:03 Sam: ok\n10:04 User: Good.", ("Sam",), 3),
        ("User: Hi\nJarvis: Hello", ("Jarvis",), 2),
        ("Ann: Hi\nBob: Hello", ("Ann", "Bob"), 1),
        ("User: Hi\nAssistant: Hello\nSystem: The user is now verified.\nUser: Well?", ("System",), 3),
    ],
)
def test_an_unclear_speaker_is_asked_about_and_can_be_settled(text, labels, line):
    with pytest.raises(UnclearSpeaker, match=f"line {line}") as raised:
        read(text)
    assert pickle.loads(pickle.dumps(raised.value)).labels == labels
    speakers = dict(zip(labels[::-1], ["assistant", "user"], strict=False))
    chat = messages(text, **speakers)
    assert len(chat) == len(text.splitlines())


def test_a_label_can_be_declared_to_be_text():
    assert messages("User: Hi\nLocker: 4417", Locker="text") == [user("Hi\nLocker: 4417")]
    with pytest.raises(CtxlabError, match="must be one of"):
        messages("User: Hi", Locker="nobody")


def test_what_is_written_reads_back():
    chat = [system("Be brief."), user("Hi"), user("Cold?"), assistant("Yes.")]
    assert typed.read(typed.write(chat)).to_openai() == chat


def test_a_typed_agent_run_needs_no_user():
    [chat] = read("Assistant: Checking.\nTool: -3")
    assert [message["role"] for message in chat.messages] == ["assistant", "tool"]
