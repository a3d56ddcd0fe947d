"""A tool call as one line, with its outcome. What can be read again, such as a file, is named and not quoted."""

import ast
import json
from typing import Any

from ctxlab.core.conversation import ToolCall, text_of
from ctxlab.core.json_text import embedded_json
from ctxlab.policies.cues import FAILURE
from ctxlab.policies.quoting.quotes import GAP, Passage
from ctxlab.policies.quoting.records import add_json, fields_text, is_short, outcome_of, size_of, strings_of
from ctxlab.tokens.blocks import Entry

#: So many characters of a long argument may be given.
LONGEST_START = 100
#: Python's parser takes much memory, so it is given no more characters than this.
_LONGEST_LITERAL = 200_000


def add_call(passage: Passage, call: ToolCall | None, result: Entry | None) -> None:
    """The first quote is the call with its outcome. Any others are the records that it returned."""
    arguments = arguments_of(call) if call else {}
    # Scattered lines of code help nobody, so an argument of several lines is only described.
    long = {key: value for key, value in arguments.items() if isinstance(value, str) and not _is_one_line(value)}
    short = {key: value for key, value in arguments.items() if key not in long}
    described = [fields_text(short)] if short else []
    for key, text in long.items():
        # With no other argument, only its start tells this call from another of the same tool.
        first_line = text.lstrip()[:LONGEST_START].partition("\n")[0]
        start = "" if short else f" {first_line} {GAP}"
        described.append(f"{key[:LONGEST_START]}: {size_of(text)}{start}")
    called = f"{call.name}({', '.join(described)})" if call else "(call not shown)"
    about = strings_of(short)
    if result is None:
        passage.add(f"{called} has no result", about=about)
        return
    called += " failed:" if result.message.get("is_error") else " returned:"
    text = text_of(result.message).strip()
    if document := document_in(text):
        head = passage.add(called, about=about)
        add_json(passage, document, owner=head)
        records = passage.quotes[1:]
        head.needs += records[:1] + [record for record in records if FAILURE.search(record.text)][:1]
    else:
        # An old error that was long since mended misleads, so a verdict adds nothing to the worth of its call.
        outcome = outcome_of(text) or "nothing"
        passage.add(f"{called} {outcome}", about=f"{about}; {text}" if is_short(text) else about)


def _is_one_line(text: str) -> bool:
    return is_short(text) and "\n" not in text.strip()


def arguments_of(call: ToolCall) -> dict[str, Any]:
    arguments = embedded_json(call.arguments)
    if isinstance(arguments, dict):
        return arguments
    return {"input": call.arguments} if call.arguments else {}


def document_in(text: str) -> Any:
    """The JSON that a result spells out, or None. Many tools return `str(records)`, which is read as JSON too."""
    if len(text) <= _LONGEST_LITERAL and text.startswith(("{'", "[{'")):
        try:
            text = json.dumps(ast.literal_eval(text))
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            return None
    return embedded_json(text)
