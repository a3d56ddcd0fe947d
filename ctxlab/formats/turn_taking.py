"""Which labelled lines of a transcript start a message. Where that is in doubt, this asks and does not guess."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ctxlab.core.errors import CtxlabError
from ctxlab.formats.labelled_lines import LabelledLine
from ctxlab.formats.speakers import DOUBTFUL, TEXT, Speakers, UnclearSpeaker

_UNCLEAR = "unclear"
_PEOPLE = ("user", "assistant")
#: Labels that people put before a part of a message, and that are nobody's name.
_HEADING = re.compile(
    r"(?:notes?|nb|ps|p\.s\.|edit|update|tip|warning|important|example|summary|reason|result|status|subject|title|date"
    r"|time|from|to|re|name|address|e-?mail|phone|order|total|input|output|thought|action|context|step|option|problem"
    r"|issue|details|description|expected|actual|code|source|info|debug|\w*error|\w*exception)(?: \d+)?"
)
#: Text of this many words, or that ends as a sentence does, reads as speech and not as the value of a field.
_WORDS_OF_SPEECH = 4
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")


class NotATranscript(CtxlabError):
    """No line of the text starts a message."""


class Turn(NamedTuple):
    line: LabelledLine
    role: str


def turns_in(lines: Sequence[LabelledLine], speakers: Speakers) -> list[Turn]:
    """The line that starts each message, with its role. `speakers` holds what the caller said, by plain label."""
    lines = _without_list_items([line for line in lines if speakers.get(line.name) != TEXT])
    roles = {**_main_speakers(lines), **speakers}
    doubts = _Doubts(lines, roles)
    # Someone who takes over part of the way through, as an agent does from a bot, speaks on every line of theirs.
    newcomers = {}
    before = None
    for line, after in _with_roles_below(lines, roles):
        if doubts.takes_a_turn(line, before=before, after=after) and line.usual_role:
            newcomers[line.name] = line.usual_role
        before = roles.get(line.name, before)
    roles = {**newcomers, **roles}

    turns: list[Turn] = []
    unclear: dict[str, LabelledLine] = {}
    for line, after in _with_roles_below(lines, roles):
        before = turns[-1].role if turns else None
        role = roles.get(line.name) or doubts.role_of(line, before=before, after=after)
        if role == _UNCLEAR:
            unclear.setdefault(line.name, line)
        elif role != TEXT:
            turns.append(Turn(line, role))
    if unclear:
        first, *_ = unclear.values()
        raise UnclearSpeaker([line.label for line in unclear.values()], f"line {first.number:,}")

    found = {turn.role for turn in turns}
    if "user" not in found and not {"assistant", "tool"} <= found:
        raise NotATranscript(
            'This is not JSON or a table with "role" and "content" columns, and no line starts with "User:". '
            'Start each message with "User:" or "Assistant:".'
        )
    return turns


def _without_list_items(lines: Sequence[LabelledLine]) -> list[LabelledLine]:
    """In a chat whose speakers have no bullets, "- User: can read" is an item of a list."""
    with_no_bullet = {line.usual_role for line in lines if not line.style.has_bullet}
    if not with_no_bullet.issuperset(_PEOPLE):
        return list(lines)
    first = next(line for line in lines if line.usual_role in _PEOPLE)
    return [line for line in lines if first.style.has_bullet or not line.style.has_bullet]


def _main_speakers(lines: Sequence[LabelledLine]) -> dict[str, str]:
    """For the user and for the assistant, the label that most often opens their turn. The earliest wins a tie."""
    sure_roles = {line.usual_role for line in lines if line.name not in DOUBTFUL}
    turns: dict[str, Counter[str]] = {role: Counter() for role in _PEOPLE}
    previous = None
    for line in lines:
        if line.usual_role not in turns or (line.name in DOUBTFUL and line.usual_role in sure_roles):
            continue
        if line.usual_role != previous:
            turns[line.usual_role][line.name] += 1
        previous = line.usual_role
    return {counts.most_common(1)[0][0]: role for role, counts in turns.items() if counts}


def _with_roles_below(lines: Sequence[LabelledLine], roles: Speakers) -> list[tuple[LabelledLine, str | None]]:
    """Each line, with the role of the nearest known speaker below it."""
    pairs = []
    role: str | None = None
    for line in reversed(lines):
        pairs.append((line, role))
        role = roles.get(line.name, role)
    pairs.reverse()
    return pairs


class _Doubts:
    """Judges the labels that are not those of the main speakers."""

    def __init__(self, lines: Sequence[LabelledLine], roles: Speakers) -> None:
        self._styles = {line.style for line in lines if line.name in roles}
        self._counts = Counter(line.name for line in lines)
        found = {roles.get(line.name) for line in lines}
        self._lacks_a_side = not found.issuperset(_PEOPLE)
        self._is_one_line = len(lines) == 1

    def takes_a_turn(self, line: LabelledLine, *, before: str | None, after: str | None) -> bool:
        """Whether a usual name for one side stands between two messages of the other side, or is a job's title."""
        if line.usual_role not in _PEOPLE or line.name in DOUBTFUL or line.style not in self._styles:
            return False
        is_a_title = line.usual_role == "assistant" and " " in line.name
        if is_a_title and (_reads_as_speech(line) or before == "assistant"):
            return True  # As when a "Billing Agent" takes over from a "Support Agent".
        return before == after and before in _PEOPLE and before != line.usual_role

    def role_of(self, line: LabelledLine, *, before: str | None, after: str | None) -> str:
        """A role, TEXT or _UNCLEAR. `before` is the role of the message that the line would otherwise be part of."""
        if line.usual_role == "system" and before in (None, "system"):
            return "system"
        if line.usual_role == "tool" and before in ("assistant", "tool") and line.name not in DOUBTFUL:
            return "tool"
        if line.style not in self._styles and not self._lacks_a_side:
            return TEXT
        if line.style.has_time and line.style in self._styles:
            # Pasted text does not carry the chat's own times, so this is somebody.
            return line.usual_role or _UNCLEAR
        if line.usual_role and line.name not in DOUBTFUL:
            is_unclear = self._may_be_a_second_speaker(line, before=before, after=after)
        else:
            is_unclear = self._may_be_a_name(line, before=before, after=after)
        return _UNCLEAR if is_unclear else TEXT

    def _may_be_a_second_speaker(self, line: LabelledLine, *, before: str | None, after: str | None) -> bool:
        if line.usual_role == "system":
            return _reads_as_speech(line)
        if line.usual_role == "user":
            # Within the user's own message, the words are the user's either way.
            return before != "user" and (after != "user" or _reads_as_speech(line))
        return True

    def _may_be_a_name(self, line: LabelledLine, *, before: str | None, after: str | None) -> bool:
        recurs = self._counts[line.name] > 1
        is_prose = any(word.islower() for word in line.label.split()[1:]) and not (recurs or self._lacks_a_side)
        if is_prose or self._is_one_line or _HEADING.fullmatch(line.name):
            return False
        if self._lacks_a_side:
            return recurs or bool(line.text.strip())
        if before is None:
            return after == "assistant" and _reads_as_speech(line)
        # Without this speaker, one side would speak twice running, or the user would go unanswered.
        if before == after:
            return recurs or bool(line.text.strip()) or not line.label.islower()
        return before == "user" and after is None and _reads_as_speech(line)


def _reads_as_speech(line: LabelledLine) -> bool:
    text = line.text.strip()
    return text.endswith(_SENTENCE_ENDS) or text.count(" ") + 1 >= _WORDS_OF_SPEECH
