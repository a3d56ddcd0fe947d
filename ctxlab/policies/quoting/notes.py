"""The notes that policies make from quotes. What they keep follows from what the model could not get back."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ctxlab.core.notes import Note
from ctxlab.core.words import values_in
from ctxlab.policies.contract import USERS_SHARE, Room, users_words_in
from ctxlab.policies.cues import has_cue
from ctxlab.policies.quoting.archive import Archive
from ctxlab.policies.quoting.names import name_index
from ctxlab.policies.quoting.picking import Picker
from ctxlab.policies.quoting.quotes import GAP, USER_GAP, Quote, write_quotes
from ctxlab.tokens.blocks import Block

EARLIER = f"Quotes from earlier messages. {GAP} marks what is left out, which may have changed them."
RECALLED = f"Older quotes that may bear on the next message. {GAP} marks what is left out, which may have changed them."
#: In a note smaller than this, a line of explanation would leave little room for quotes. Its marker still names it.
LEAST_FOR_HEADER = 400
#: A note looks at about one block for every so many of its tokens.
TOKENS_PER_BLOCK = 25
#: Beside the user's messages, it looks at no more than this many of the latest blocks, and as many older ones.
MOST_RANKED = 400
#: The most that each of these takes of the tokens that are left when its turn comes.
MATCHES_SHARE = 0.8
QUESTIONS_SHARE = 0.25
LATEST_SHARE = 0.15
INDEX_SHARE = 0.5
LONGEST_INDEX = 1500


def quote_evicted(
    room: Room, *, kind: str, end: int, tokens: int, beside: Sequence[Block] = (), question: str = ""
) -> list[Note]:
    """Notes of at most `tokens` in all on the chat's first `end` blocks. What bears on a `question` is quoted too.

    `beside` holds old blocks that the policy sends whole, other than the pinned ones. If the user's latest message is
    among those that stay, what was done since is a second note, which goes after it.
    In a note of the kind "state", a quote must have a value or a cue word, and starts with the number of its message.
    """
    sent = room.positions_before(end, [*room.pinned, *beside])
    request = max((position for position in sent if room.chat.blocks[position].role == "user"), default=0)

    def write() -> list[Note]:
        archive = _archive_of(room, end)
        first = Note(kind, EARLIER if tokens >= LEAST_FOR_HEADER else "")
        spans = {first: range(end)}
        if request > 0 and room.chat.blocks[request].index not in room.standing:
            second = Note(kind, "", before=room.chat.blocks[end].index)
            spans = {first: range(request), second: range(request, end)}
        picker = Picker(archive, end=end, tokens=tokens - room.cost(*spans), count=room.counter.text)
        # The task is sent without the note that an earlier fit joined to it, so only its first passage is known.
        picker.leave_out(quote for quote in archive.quotes(sent) if quote.order[1] == 0)
        index = ""
        if kind == "state":
            _take_state(picker, archive, end=end)
        else:
            sure = int(room.budget * USERS_SHARE)
            others = _take_users_words(picker, archive, end=end, question=question, sure=sure)
            _take_latest(picker, archive, start=request, end=end)
            index = _take_index(picker, room, end=end)
            picker.take_best(others)

        def notes_of(quotes: list[Quote]) -> list[Note]:
            notes = [_note(empty, archive, quotes, span, sent) for empty, span in spans.items()]
            notes[0] = replace(notes[0], text=notes[0].text + index)
            return [note for note in notes if note.text]

        return _within(tokens, picker, notes_of, room.cost)

    return room.chat.workspace.recent((kind, end, tokens, question, sent, room.budget), write)


def recall(room: Room, question: Block, *, end: int, tokens: int, beside: Sequence[Note]) -> list[Note]:
    """A note of what the first `end` blocks say about the question and the notes `beside` do not, if there is any."""
    archive = _archive_of(room, end)
    matches = archive.matches(question.texts[0], end=end, most=tokens // TOKENS_PER_BLOCK)
    if not matches:
        return []
    empty = Note("recall", RECALLED, before=question.index)
    picker = Picker(archive, end=end, tokens=tokens - room.cost(empty), count=room.counter.text)
    standing = room.positions_before(end, [block for block in room.pinned if block.index in room.standing])
    sent = {*archive.quotes(standing)}.union(*(note.quoted for note in beside))
    # What a match needs is quoted again, even if another note has it, so that this one can be read by itself.
    picker.take_in_order(quote for quote in matches if quote not in sent and quote.order[0] != question.position)

    def notes_of(quotes: list[Quote]) -> list[Note]:
        return [_note(empty, archive, quotes, range(min(quote.order[0] for quote in quotes), end))]

    return _within(tokens, picker, notes_of, room.cost)


def extractive(blocks: Sequence[Block], tokens: int) -> str:
    """The default summariser: the user's words, then the answers and calls that say most. It sees no question."""
    if not blocks:
        return ""
    archive, end, count = Archive(), len(blocks), blocks[0].counter.text
    archive.read(blocks, end)
    picker = Picker(archive, end=end, tokens=tokens, count=count)
    others = _take_users_words(picker, archive, end=end)
    _take_latest(picker, archive, start=end - 1, end=end, share=1)
    picker.take_best(others)

    def notes_of(quotes: list[Quote]) -> list[Note]:
        return [_note(Note("summary", ""), archive, quotes, range(end))]

    return "".join(note.text for note in _within(tokens, picker, notes_of, lambda note: count(note.text)))


def _archive_of(room: Room, end: int) -> Archive:
    archive = room.chat.workspace.keep(Archive, Archive)
    archive.read(room.chat.blocks, end)
    return archive


def _take_users_words(picker: Picker, archive: Archive, *, end: int, question: str = "", sure: int = 0) -> list[Quote]:
    """Pick the person's words, and what bears on the question. Returns all the quotes that are worth a look.

    Their short messages are all taken if they fit. In a note that is written for a `question`, that holds for up to
    `sure` tokens of them. More are ranked, so that those which say nothing new leave room for the answer.
    """
    size = picker.tokens_left // TOKENS_PER_BLOCK + 1
    matches = archive.matches(question, end=end, most=size)
    # Each message takes a token at least, so with more than this many they cannot all fit.
    users = archive.users_between(0, end)[-max(picker.tokens_left, 1) :]
    short = [position for position in reversed(users) if users_words_in(archive.blocks[position])]
    words = sum(archive.blocks[position].tokens for position in short)
    if words <= picker.tokens_left and (words <= sure or not question):
        picker.take_in_order(archive.quotes(short))
    picker.take_in_order(matches, share=MATCHES_SHARE)
    # Rounded up to a power of two, so that notes of about the same size share one shortlist.
    shortlist = archive.shortlist(end, max(2 ** size.bit_length(), 64))
    from_user = [position for position in shortlist if archive.blocks[position].role == "user"]
    picker.take_best(quote for quote in archive.quotes(from_user) if quote.is_typed)
    replies = sorted({quote.order[0] for quote in picker.quotes if quote.is_typed}, reverse=True)
    picker.take_in_order(
        [quote for position in replies for quote in archive.question_before(position)], share=QUESTIONS_SHARE
    )
    return archive.quotes(sorted({*shortlist[:MOST_RANKED], *shortlist[-MOST_RANKED:]}))


def _take_state(picker: Picker, archive: Archive, *, end: int) -> None:
    """Numbers, ids and names, whoever said them, and constraints and commitments by their cue words."""
    quotes = archive.quotes(archive.shortlist(end, MOST_RANKED))
    picker.favoured = {quote for quote in quotes if quote.passage.speaker != "Tool" and has_cue(quote.about)}
    picker.take_best(quote for quote in quotes if quote in picker.favoured or values_in(quote.about))


def _take_latest(picker: Picker, archive: Archive, *, start: int, end: int, share: float = LATEST_SHARE) -> None:
    """What was said and done last, newest first. Without it the model would repeat the steps that it has just taken."""
    start = max(start, end - picker.tokens_left // TOKENS_PER_BLOCK - 1)
    latest = [passage for position in range(start, end) for passage in archive.passages(position)]
    picker.take_in_order([passage.quotes[0] for passage in reversed(latest)], share=share)


def _take_index(picker: Picker, room: Room, *, end: int) -> str:
    count = room.counter.text
    tokens = min(int(picker.tokens_left * INDEX_SHARE), LONGEST_INDEX)
    quoted = "\n".join(quote.text for quote in picker.quotes)
    index = name_index(room.chat.blocks[:end], tokens=tokens, count=count, quoted=quoted)
    picker.tokens_left -= count(index)
    picker.known.update(index.split())
    return index


def _note(empty: Note, archive: Archive, quotes: list[Quote], span: range, sent: Sequence[int] = ()) -> Note:
    """The note with those of the quotes that lie in this span of blocks. The blocks `sent` leave no gap."""
    sent = [position for position in sent if len(archive.passages(position)) <= 1]

    def gap_between(start: int, end: int) -> str:
        if any(position not in sent for position in archive.users_between(start, end)):
            return USER_GAP
        is_gap = any(position not in sent and not archive.blocks[position].is_system for position in range(start, end))
        return GAP if is_gap else ""

    quotes = [quote for quote in quotes if quote.order[0] in span]
    text = write_quotes(quotes, span, gap_between=gap_between, numbered=empty.kind == "state")
    sources = frozenset(number for quote in quotes for number in quote.passage.numbers)
    return replace(empty, text=f"{empty.text}\n{text}".strip(), sources=sources, quoted=frozenset(quotes))


def _within(
    tokens: int, picker: Picker, notes_of: Callable[[list[Quote]], list[Note]], cost: Callable[[Note], int]
) -> list[Note]:
    """The picker only estimates what labels and gaps cost. Drop its last picks until the notes, counted, fit."""
    while picker.groups:
        notes = notes_of(picker.quotes)
        over = sum(map(cost, notes)) - tokens
        if over <= 0:
            return notes
        while picker.groups and over > 0:
            over -= sum(quote.tokens + 2 for quote in picker.groups.pop())
    return []
