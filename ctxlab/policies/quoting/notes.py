"""The notes that policies make from quotes."""

from collections.abc import Callable, Sequence

from ctxlab.core.notes import Note
from ctxlab.policies.contract import Room
from ctxlab.policies.quoting.archive import Archive
from ctxlab.policies.quoting.picking import Picker
from ctxlab.policies.quoting.units import Unit, Voice
from ctxlab.policies.quoting.writing import EARLIER, RECALLED, write_quotes
from ctxlab.tokens.blocks import Block

#: In a note smaller than this, a line of explanation would leave no room for a quote. Its marker still names it.
LEAST_FOR_HEADER = 80
#: Of each message that follows a note, this many characters are read for what the note need not repeat.
MOST_KNOWN = 20_000
#: A note's shortlist has about one old unit for every so many of its tokens, and at least so many units.
TOKENS_PER_UNIT = 8
LEAST_SHORTLIST = 64
#: A match for the question brings this many tokens with it, more or less.
TOKENS_PER_MATCH = 40
#: What is recalled is picked anew at every call, so it is picked from fewer matches.
TOKENS_PER_RECALLED_MATCH = 100


def archive_of(room: Room, end: int) -> Archive:
    """The conversation's archive, read as far as its first `end` blocks."""
    archive = room.chat.workspace.keep(Archive, Archive)
    archive.read(room.chat.blocks, end)
    return archive


def quote_evicted(
    room: Room,
    *,
    kind: str,
    end: int,
    tokens: int,
    beside: Sequence[Block] = (),
    following: Sequence[Block] = (),
    question: str = "",
    only: Callable[[Unit], bool] | None = None,
    numbered: bool = False,
) -> Note:
    """A note of at most `tokens` on the chat's first `end` blocks. With a question, what bears on it counts for more.

    `beside` holds old blocks that the policy sends whole, other than the pinned ones.
    `following` holds later blocks, whose values the note need not repeat.
    `only` limits the units that are picked for their own sake. What those need is quoted all the same.
    """
    still_sent = room.positions_before(end, [*room.pinned, *beside])

    def write() -> Note:
        archive = archive_of(room, end)
        header = EARLIER if tokens >= LEAST_FOR_HEADER else ""
        picker = _picker(room, archive, Note(kind, header), end=end, tokens=tokens, still_sent=still_sent)
        for block in following:
            for text in block.texts:
                picker.know_text(text[:MOST_KNOWN])
        # Rounded up to a power of two, so that notes of about the same size share one shortlist.
        size = 2 ** (tokens // TOKENS_PER_UNIT).bit_length()
        candidates = archive.shortlist(end, max(size, LEAST_SHORTLIST))
        if only:
            candidates = [unit for unit in candidates if only(unit)]
        matches = picker.matches(question, most=tokens // TOKENS_PER_MATCH + 1)
        picker.pick(dict.fromkeys([*candidates, *matches]), matches)
        return _note_within(room, picker, kind=kind, header=header, tokens=tokens, numbered=numbered)

    return room.chat.workspace.recent((kind, end, tokens, question, only, numbered, still_sent, *following), write)


def recall(room: Room, question: str, *, end: int, tokens: int, beside: Note) -> Note:
    """Quotes from the chat's first `end` blocks that match the question and add something to the note `beside`."""
    archive = archive_of(room, end)
    picker = _picker(room, archive, Note("recall", RECALLED), end=end, tokens=tokens, still_sent=())
    matches = picker.matches(question, most=tokens // TOKENS_PER_RECALLED_MATCH + 1)
    candidates = [unit for unit in matches if unit.order not in beside.quoted]
    picker.pick(candidates, matches, only_matches=True)
    return _note_within(room, picker, kind="recall", header=RECALLED, tokens=tokens, last=True)


def extractive(blocks: Sequence[Block], tokens: int) -> str:
    """The default summariser: the sentences and fields that say the most, word for word. It does not see the question.

    >>> from ctxlab.fitting.api import prepare
    >>> chat = prepare([{"role": "user", "content": "Hello."}, {"role": "user", "content": "My order is A-1002."}])
    >>> extractive(chat.blocks[1:], 20)
    'User: My order is A-1002.'
    """
    if not blocks:
        return ""
    archive = Archive()
    archive.read(blocks, len(blocks))
    count = blocks[0].counter.text
    picker = Picker(archive, end=len(blocks), tokens=tokens, count=count)
    picker.pick(archive.units)
    units = _units_within(picker, tokens, lambda picked: count(write_quotes(picked)))
    return write_quotes(units)


def _picker(room: Room, archive: Archive, empty: Note, *, end: int, tokens: int, still_sent: Sequence[int]) -> Picker:
    picker = Picker(archive, end=end, tokens=tokens - room.cost(empty), count=room.counter.text)
    for position in still_sent:
        picker.send_whole([unit for unit in archive.units_of(position) if unit.voice != Voice.NOTE])
    return picker


def _note_within(
    room: Room, picker: Picker, *, kind: str, header: str, tokens: int, numbered: bool = False, last: bool = False
) -> Note:
    notes = []

    def cost_of(units: list[Unit]) -> int:
        text = f"{header}\n{write_quotes(units, numbered=numbered)}".strip()
        sources = frozenset(unit.number for unit in units)
        notes.append(Note(kind, text, sources, quoted=frozenset(unit.order for unit in units), last=last))
        return room.cost(notes[-1])

    if not _units_within(picker, tokens, cost_of):
        return Note(kind, "")
    return notes[-1]


def _units_within(picker: Picker, tokens: int, cost_of: Callable[[list[Unit]], int]) -> list[Unit]:
    """The picker only estimates what gaps and lines cost. Drop its last picks until the text, counted, fits."""
    groups = picker.groups
    while groups:
        units = [unit for group in groups for unit in group]
        over = cost_of(units) - tokens
        if over <= 0:
            return units
        while groups and over > 0:
            over -= sum(unit.tokens + 2 for unit in groups.pop())
    return []
