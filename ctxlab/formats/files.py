"""From a file's bytes to the chats in it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from io import SEEK_END, BytesIO
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ctxlab.core.conversation import Conversation
from ctxlab.core.errors import CtxlabError
from ctxlab.core.json_text import decode, parse_values, unfenced
from ctxlab.formats import archive, limits, loose, python_text, table, typed
from ctxlab.formats.chats import scenarios_in
from ctxlab.formats.limits import COMMAND_LIMIT
from ctxlab.formats.readers import NotAChat
from ctxlab.formats.scenario import Scenario
from ctxlab.formats.speakers import Speakers, checked
from ctxlab.formats.turn_taking import NotATranscript

# A bracket alone does not show that a text is JSON, because a transcript may start with "[10:02] User:".
_START_OF_JSON = re.compile(r"""\s*(?:\{|\[\s*(?:[\[\]{"',]|$))""")
_JSON_ON_A_LATER_LINE = re.compile(r"""\n[ \t]*(?:\[\s{0,80})?\{\s{0,80}["']""")
#: The first bytes of a UTF-8 character, at the end of a file that was cut before the others.
_HALF_A_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")


def load(path: str | PathLike[str], *, speakers: Speakers | None = None) -> list[Conversation]:
    """Every conversation in a file, in any format that ctxlab reads. Each lists what was `skipped`.

    `speakers` answers an UnclearSpeaker error, as in `{"Sam": "assistant", "Order": "text"}`.

    For example::

        for conversation in ctxlab.load("export.zip"):
            print(conversation.title, len(conversation.messages))
    """
    return [scenario.conversation for scenario in read_file(path, speakers=speakers)]


def read_file(path: str | PathLike[str], *, speakers: Speakers | None = None) -> list[Scenario]:
    """Like `load`, but keeps a scenario file's facts and budget, as in `read_file("class.json")[0].facts`."""
    if not isinstance(path, str | PathLike):
        raise CtxlabError(f"load takes the path of a file, not {type(path).__name__}.")
    try:
        with Path(path).open("rb") as file:
            if file.seekable():
                return read_scenarios(file, speakers=speakers)
            # A pipe has no size to check in advance. One byte past the limit shows that it is too large.
            return read_scenarios(file.read(COMMAND_LIMIT + 1), speakers=speakers)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CtxlabError(f"The file {str(path)!r:.200} cannot be read: {reason}.") from None


def read_scenarios(
    source: bytes | IO[bytes], limit: int = COMMAND_LIMIT, *, speakers: Speakers | None = None
) -> list[Scenario]:
    """Like `read_file`, but for bytes or an open file of at most `limit` bytes.

    >>> [scenario] = read_scenarios(b"User: Hi")
    >>> scenario.conversation.messages
    [{'role': 'user', 'content': 'Hi'}]
    """
    speakers = checked(speakers)
    file = BytesIO(source) if isinstance(source, bytes) else source
    size = file.seek(0, SEEK_END)
    file.seek(0)
    signature = file.read(4)
    file.seek(0)
    if signature in archive.ZIP_SIGNATURES:
        return _from_zip(archive.json_members(file, packed_size=size, limit=limit), speakers)
    if signature.startswith(archive.GZIP_SIGNATURE):
        return _from_bytes(archive.gunzipped(file, packed_size=size, limit=limit), speakers)
    archive.refuse_other_packings(signature)
    limits.check_size(size, limit=limit)
    return _from_bytes(file.read(size), speakers)


def _from_bytes(data: bytes, speakers: Speakers) -> list[Scenario]:
    if data.startswith(b'{"') and (half := _HALF_A_CHARACTER.search(data, len(data) - 3)):
        data = data[: half.start()]
    text = unfenced(decode(data))
    del data  # The file may be hundreds of megabytes.
    if not text or text.isspace():
        raise CtxlabError("The chat is empty.")
    if python_text.is_certain(text):
        return scenarios_in(python_text.parse(text), speakers)
    if _START_OF_JSON.match(text):
        return _from_json(text, speakers)
    if header := table.header_of(text):
        return [Scenario(conversation) for conversation in table.read(text, header, speakers)]
    return [Scenario(_from_transcript(text, speakers))]


def _from_transcript(text: str, speakers: Speakers) -> Conversation:
    try:
        return typed.read(text, speakers=speakers)
    except NotATranscript:
        if _is_json(text):
            raise NotAChat from None
        start = _JSON_ON_A_LATER_LINE.search(text)
        if not start:
            raise
    line = text.count("\n", 0, start.start()) + 2
    raise CtxlabError(f"JSON starts at line {line:,}, below other text. Remove the comments and other text around it.")


def _is_json(text: str) -> bool:
    """For JSON such as `[1, 2]` or `null`, whose start does not show what it is."""
    try:
        limits.check_brackets(text)
        return bool(parse_values(text))
    except CtxlabError:
        return False


def _from_json(text: str, speakers: Speakers) -> list[Scenario]:
    limits.check_brackets(text)
    notes = []
    try:
        values = parse_values(text)
    except CtxlabError:
        if values := _lines_before_a_cut(text):
            notes.append("Skipped the last line, which is cut off or broken.")
        else:
            # Python that is written with double quotation marks differs from JSON only in words such as None.
            with suppress(CtxlabError):
                values = [python_text.parse(text)]
        if not values:
            raise
    # The lines of a JSONL file are read as one list.
    is_one_document = len(values) == 1 and not loose.is_message(values[0])
    scenarios = scenarios_in(values[0] if is_one_document else values, speakers)
    return [*scenarios[:-1], scenarios[-1].with_notes(*notes)]


def _lines_before_a_cut(text: str) -> list[Any]:
    """The values of a JSONL file whose last line alone is broken, as it is while a log is written. Else none."""
    earlier_lines, _, last_line = text.rstrip().rpartition("\n")
    if last_line.lstrip().startswith(("{", "[")):
        with suppress(CtxlabError):
            return parse_values(earlier_lines)
    return []


def _from_zip(members: Iterable[tuple[str, bytes]], speakers: Speakers) -> list[Scenario]:
    scenarios: list[Scenario] = []
    skipped_names = []
    first_cause = ""
    for name, data in members:
        try:
            scenarios.extend(_from_bytes(data, speakers))
        except CtxlabError as error:
            cause = f"In {name!r:.100}: {error}"
            # ChatGPT and Claude both keep their chats in "conversations*.json", so an error there matters.
            # Their other files hold accounts, feedback and uploads.
            if PurePosixPath(name).name.lower().startswith("conversations"):
                raise CtxlabError(cause) from None
            skipped_names.append(name)
            first_cause = first_cause or cause
        limits.check_chats(len(scenarios) + len(skipped_names))
    if not scenarios:
        raise CtxlabError(f"The ZIP holds no JSON file with a chat in it. {first_cause}".strip())
    if skipped_names:
        names = ", ".join(skipped_names)
        note = f"Skipped files of the ZIP that hold no readable chat ({len(skipped_names):,}): {names:.200}."
        scenarios[0] = scenarios[0].with_notes(note)
    return scenarios
