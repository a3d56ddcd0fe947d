"""Notes on real agent runs, checked against the runs by reading their text. No quoting code is used here."""

import json
import re
from collections import Counter

import pytest

from ctxlab.fitting.api import prepare
from ctxlab.fitting.pipeline import floor
from tests.engine.plants import POLICIES, notes_in, prompt_for

CALL = re.compile(r"(?:\[\d+\] )?Tool: (\w+)\((.*?)\)(?= returned: |\n)", re.S)
RECORD = re.compile(r"(?:… )?(\S*?) ?\{(.*)\}(?: …)?")
FIELD = re.compile(r'([\w ]+): ("(?:[^"\\]|\\.)*"|\[[^\]]*\]|[^,]*)(?:, |$)')
OWN_IDS = ("item_id", "order_id", "reservation_id", "flight_number", "product_id", "id")


def calls_in(messages):
    """The name, the arguments and the result of each call."""
    calls = []
    for at, message in enumerate(messages):
        for call, result in zip(message.get("tool_calls") or [], messages[at + 1 :], strict=False):
            calls.append((call["function"]["name"], json.loads(call["function"]["arguments"]), result["content"]))
    return calls


def agrees(fields, record):
    def bare(text):
        return re.sub(r'["\s]', "", text)

    if not isinstance(record, dict):
        return False
    return all(
        key in record and bare(json.dumps(record[key], ensure_ascii=False)) == bare(text) for key, text in fields
    )


def follow(document, path):
    for key, position in re.findall(r"([^.\[\]]+)|\[(\d+)\]", path):
        try:
            document = document[key or int(position)]
        except (KeyError, IndexError, TypeError):
            return None
    return document


def records_in(returned):
    records = {}
    for line in returned.split("\n| "):
        if match := RECORD.fullmatch(line):
            records[match[1]] = FIELD.findall(match[2])
    return records


def is_true_of(returned, result):
    """Whether the quote gives the error, or else each field under its own id and under the ids above that."""
    if result.startswith("Error"):
        return result in returned
    if not result.startswith(("{", "[")):
        return not returned.startswith("Error")
    document = json.loads(result)
    records = records_in(returned)
    for path, fields in records.items():
        if not agrees(fields, follow(document, path)):
            return False
        for end in [0, *(match.start() for match in re.finditer(r"[.\[]|$", path))]:
            owner = follow(document, path[:end])
            own_id = next((key for key in OWN_IDS if isinstance(owner, dict) and key in owner), None)
            if own_id and own_id not in dict(records.get(path[:end], [])):
                return False
    return not returned.startswith("Error")


def check(note, calls, counts):
    for quote in re.split(r"\n(?!\| )", note):
        if not (call := CALL.match(quote)):
            assert not re.match(r"(\[\d+\] )?Tool", quote), quote
            continue
        returned = quote.partition("returned: ")[2]
        arguments = FIELD.findall(call[2])
        results = [result for name, given, result in calls if name == call[1] and agrees(arguments, given)]
        assert returned and any(is_true_of(returned, result) for result in results), quote
        counts["fields"] += sum(len(fields) for fields in records_in(returned).values())
        counts["failed calls"] += returned.startswith("Error")


@pytest.mark.parametrize(
    "returned",
    ["{order_id: W2, status: open}", "{status: open, …}", "{order_id: W1, …}\n| items[0] {price: 5, …}", "Error: no"],
)
def test_the_checker_catches_a_false_quote(returned):
    order = {"order_id": "W1", "status": "open", "items": [{"item_id": "7", "price": 5}]}
    with pytest.raises(AssertionError):
        check(f"Tool: order(id: W1) returned: {returned}", [("order", {"id": "W1"}, json.dumps(order))], Counter())


def test_fields_stand_under_their_own_ids_and_failed_calls_keep_their_errors(public_data):
    counts = Counter()
    for at, line in enumerate((public_data / "survival" / "tau.jsonl").read_bytes().splitlines()):
        messages = json.loads(line)["messages"]
        chat = prepare(messages)
        for policy, share in (("hybrid", 0.25), (POLICIES[at % len(POLICIES)], 0.5)):
            window = floor(chat) + int((chat.tokens - floor(chat)) * share)
            check(notes_in(prompt_for(messages, window, policy)), calls_in(messages), counts)
    print(dict(counts))
    assert counts["fields"] > 3000
    assert counts["failed calls"] > 20
