"""Bringing a chat in. It is held for this visitor's connection, and written nowhere."""

import shlex
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple
from zlib import crc32

import streamlit as st

from ctxlab.core.errors import CtxlabError
from ctxlab.core.plurals import counted
from ctxlab.course.pictures import markup
from ctxlab.formats import UnclearSpeaker
from ctxlab.tokens.vocabulary import well_formed
from ctxlab.ui import connection, jobs, live, own_text, pool, settings, working
from ctxlab.ui.controls import Selector, row
from ctxlab.ui.memo import private
from ctxlab.ui.scenarios import GONE, chat_choice, shipped, withdraw_own

#: With more conversations than this, one is picked by its number and not from a menu.
MOST_LISTED = 5000

_PASTED = "pasted"
#: This setting says that a chat was loaded, so that a session that has lost it does not show the sample instead.
#: The browser tab keeps a mark under the same key, for a reload that happens on another page.
_LOADED = "loaded"
_GONE_BUT_PASTED = "Your chat is no longer here, but this tab has kept what you pasted. Under Paste, press Analyse."
_UPLOAD = "An export or its ZIP, a request, a log or a typed transcript. Only you see it, and it is not stored."
_SOURCE = Selector(
    "source", "Chat", default="upload", options={"upload": "Upload", "paste": "Paste", "sample": "Sample"}
)
_ROLES = {
    "user": "the user",
    "assistant": "the assistant",
    "system": "the system prompt",
    "text": "no speaker, but part of a message",
}


@dataclass
class _Arrival:
    """A file that has not been read yet."""

    name: str
    data: bytes
    speakers: dict[str, str] = field(default_factory=dict)
    unclear: UnclearSpeaker | None = None


@dataclass(eq=False)
class _Desk:
    """All that the server holds of one visitor's files."""

    arrival: _Arrival | None = None
    error: str = ""
    name: str = ""
    chats: list[jobs.Packed] = field(default_factory=list)
    #: The role that the visitor gave each unclear speaker of these chats.
    speakers: dict[str, str] = field(default_factory=dict)
    picked: int = 0
    #: Of the file that was read. What is typed for a chat is kept under it, and returns with the same file.
    checksum: int = 0
    #: How often the visitor has brought or picked a chat.
    turns: int = 0

    @property
    def key(self) -> str:
        return f"{self.checksum}-{self.picked}"

    def clear(self) -> None:
        if self.arrival:
            # The callback of a button may still refer to it.
            self.arrival.data = b""
        self.arrival = None
        self.error = self.name = ""
        self.chats = []
        self.speakers = {}


class Loaded(NamedTuple):
    opened: jobs.Opened
    is_sample: bool
    #: Differs from chat to chat, for the keys of widgets whose content belongs to one.
    key: str
    #: The command's options that read this chat from its file.
    options: str = ""


def panel() -> Loaded | None:
    """Show the ways to bring a chat in, and say which is loaded. The sample stands in only until one is brought."""
    desk = _desk()
    sample = replace(chat_choice("billing", "refund", with_own=False), label="Sample")
    with row():
        source = _SOURCE.show()
        if source == "upload":
            own_text.upload("chat", _UPLOAD, _take)
        elif source == "sample":
            sample.show()
    if source == "paste":
        own_text.area(_PASTED, "JSON, or lines that start with User: and Assistant:", height=130)
        st.button("Analyse", type="primary", on_click=_take_paste)

    if own_text.get(_LOADED) and _LOADED not in settings.current():
        # A link has replaced the settings. The bar above is drawn already, and must write this one into the URL again.
        settings.put(_LOADED, "1")
        st.rerun()
    if source != "sample" and _LOADED in settings.current():
        with st.container():
            _read_arrival(desk)
        return _own_chat(desk)
    opened = _opened_sample(sample.value)
    st.text(f"This is a sample, not your chat: {opened.chat.title}")
    return Loaded(opened, is_sample=True, key=sample.value)


def which_chat() -> tuple[object, ...]:
    """A value that changes whenever the visitor turns to another chat."""
    return (_SOURCE.value == "sample", settings.current().get("chat"), _LOADED in settings.current(), _desk().turns)


def _desk() -> _Desk:
    return connection.held(_Desk)


@cache
def _opened_sample(name: str) -> jobs.Opened:
    return jobs.opened(jobs.Packed.of(shipped(name)))


def _take_paste() -> None:
    _take("Pasted text", own_text.get(_PASTED).encode())


def _take(name: str, data: bytes) -> None:
    desk = _desk()
    desk.arrival = _Arrival(well_formed(markup.clipped(name, 80)), data)
    desk.error = ""
    desk.turns += 1
    own_text.put(_LOADED, "yes")
    settings.put(_LOADED, "1")
    settings.reset("call")


def _remove() -> None:
    _desk().clear()
    _forget_work()
    settings.reset(_LOADED, "call")
    for key in (_LOADED, _PASTED, f"facts-{_desk().key}"):
        own_text.put(key, None)


def _forget_work() -> None:
    withdraw_own()
    private().clear()


def _read_arrival(desk: _Desk) -> None:
    """A file that cannot be read leaves the chat before it in place."""
    arrival = desk.arrival
    if arrival and not arrival.unclear:
        try:
            found = working.with_progress("Reading the file", jobs.read, arrival.data, arrival.speakers)
        except UnclearSpeaker as error:
            arrival.unclear = UnclearSpeaker(error.labels, error.place)
        except pool.TryAgain:
            raise
        except CtxlabError as error:
            desk.arrival = None
            desk.error = well_formed(f"{arrival.name} could not be read. {error}")
        else:
            desk.arrival = None
            desk.name, desk.chats, desk.speakers = arrival.name, found, arrival.speakers
            desk.picked = next((index for index, chat in enumerate(found) if chat.messages), 0)
            desk.checksum = crc32(arrival.data + repr(arrival.speakers).encode())
            _forget_work()
    if desk.error:
        live.alert(desk.error)
    if arrival and arrival.unclear:
        _ask_who_is_who(arrival, arrival.unclear, key=f"speaker {desk.turns}")


def _ask_who_is_who(arrival: _Arrival, unclear: UnclearSpeaker, *, key: str) -> None:
    live.alert(f"{arrival.name} does not make clear who speaks in {unclear.place}. Say who is who.")
    roles = {}
    for number, label in enumerate(unclear.labels, start=len(arrival.speakers) + 1):
        # A widget's label is read as Markdown, but its options are not, so the speaker's name goes there.
        names = {role: f"“{well_formed(label)}” is {name}" for role, name in _ROLES.items()}
        roles[label] = st.selectbox(
            f"Speaker {number}",
            list(names),
            index=None,
            format_func=names.__getitem__,
            placeholder=f"Who is “{well_formed(label)}”?",
            key=f"{key} {number}",
            width=420,
        )

    def read_again() -> None:
        arrival.speakers.update({label: role for label, role in roles.items() if role})
        arrival.unclear = None
        _desk().turns += 1

    st.button("Read it that way", type="primary", disabled=not all(roles.values()), on_click=read_again)


def _own_chat(desk: _Desk) -> Loaded | None:
    if not desk.chats:
        if not desk.arrival and not desk.error:
            live.alert(_GONE_BUT_PASTED if own_text.get(_PASTED) else GONE)
        st.button("Start again", on_click=_remove)
        return None

    with st.container(horizontal=True, vertical_alignment="center"):
        if len(desk.chats) > 1:
            _picker(desk)
        # Unlike a caption, this is not read as Markdown.
        st.text(f"Loaded: {desk.name}", width="content")
        st.button("Remove this chat", on_click=_remove)
    try:
        opened = working.result("Counting tokens", jobs.opened, desk.chats[desk.picked])
    except CtxlabError:
        withdraw_own()
        raise
    options = f"--chat {desk.picked + 1} " if len(desk.chats) > 1 else ""
    for label, role in desk.speakers.items():
        options += f"--speaker {shlex.quote(well_formed(f'{label}={role}'))} "
    return Loaded(opened, is_sample=False, key=desk.key, options=options)


def _picker(desk: _Desk) -> None:
    count = len(desk.chats)
    key = f"conversation {desk.checksum}"

    def pick() -> None:
        desk.picked = st.session_state[key] - 1
        desk.turns += 1
        settings.reset("call")

    st.session_state[key] = desk.picked + 1
    if count <= MOST_LISTED:
        titles = {}
        for number, chat in enumerate(desk.chats, start=1):
            titles[number] = f"{number}. {chat.title or 'Untitled'} ({counted(chat.messages, 'message')})"
        st.selectbox(
            "Conversation",
            list(titles),
            format_func=titles.__getitem__,
            key=key,
            on_change=pick,
            width=520,
            label_visibility="collapsed",
        )
    else:
        label = f"Conversation, of {count:,}"
        st.number_input(label, min_value=1, max_value=count, key=key, on_change=pick, width=220)
