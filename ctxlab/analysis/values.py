"""Things in a text that a person would care about: ids, paths, amounts, dates, names and constraints.

Policies have their own code for picking out values. None of it is used here, because a policy that was scored
on the values that it picks itself would look better than it is.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

#: A longer sentence is more likely to be pasted text than a rule.
LONGEST_CONSTRAINT = 200
_SHORTEST_CONSTRAINT = 5
#: A plain number with fewer digits could be a count or a line number, so it needs a label to be an id.
_DIGITS_OF_AN_ID = 6
#: A label such as "order" or "line" is looked for in this many characters before a number.
_LABEL_CHARACTERS = 16

_NUMBER = r"\d{1,12}+(?:[.,]\d{2,3}(?!\d)){0,4}+"
_CURRENCY = r"(?i:dollars|euros?|pounds|usd|eur|gbp|руб(?:лей|ля)?)\b|[€元円원₽块]"
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
# The edges are those of Latin letters and digits, since Chinese and Japanese put no space around an id.
_VALUE = regex.compile(
    r"(?<![\p{Latin}\d_./@#%~-])(?:"
    r"(?P<link>https?://(?!(?:www\.)?example\.)[A-Za-z0-9_./%=&?#:~+-]{4,150}+)"
    r"|(?P<email>[A-Za-z0-9_.+-]{1,60}+@[A-Za-z0-9-]{1,60}+(?:\.[A-Za-z]{2,20}+){1,3})"
    r"|(?P<path>(?:[A-Za-z]:)?/?(?:[A-Za-z0-9_.@~-]{1,60}+(?:/|\\{1,2})){1,12}+"
    r"[\p{Latin}\p{Cyrillic}\p{Han}\d_-]{1,60}+(?:\.[a-z][a-z0-9]{0,7}+){1,3}+(?![\w/]))"
    rf"|(?P<amount>[$£€¥₹](?=\d[\d.,]\d|\d\d){_NUMBER}|{_NUMBER} ?(?:{_CURRENCY}))"
    rf"|(?P<date>\d{{4}}-\d\d-\d\d(?![\dT])|(?:{_MONTH}) \d\d?+|\d\d? (?:{_MONTH})|\d\d?月\d\d?[日号])"
    r"|(?P<id>#?(?=[A-Za-z_-]{0,40}+\d)[A-Za-z0-9]{1,40}+(?:[_-][A-Za-z0-9]{1,40}+){0,6}+(?![\p{Latin}\d_/%]|[.,]\d))"
    r")"
)
_NOT_AN_ID = regex.compile(
    # A size with its unit, a range of lines, a colour, a year, the name of a standard, or a terminal's colour code.
    r"\d+[a-z]{1,7}|\d+[KMGT]i?B?|L?\d{1,4}-L?\d{1,4}|#?(?=\d*[a-f])[0-9a-f]{6}|#(?=\d*[A-F])[0-9A-F]{6}"
    r"|(?:19|20)\d\d|(?i:sha|utf|iso|es|u?int|float|base|aes|rfc|html|ansi|x86|ts)[-_]?\d+"
    r"|[a-z]*\d+-?[a-z]{3,}|[a-z]+-\d00|\d+m\w+"
)
_LINE_NUMBER_BEFORE = regex.compile(r"(?i)(?:\blines? ?|\w:|^[ \t]*|第|\bzeile |\bстрок\w+ )$", regex.MULTILINE)
_ID_LABEL_BEFORE = regex.compile(r"""(?i)(?:id|number|code|zip|ticket|order|account|invoice)["']?[:=]? ?["'#]?$""")

_WORD = r"\p{Lu}\p{Ll}{1,20}+"
_NAME = regex.compile(
    r"(?i:\b(?:name is|called|named|live in|mr\.?|mrs\.?|ms\.?|dr\.?|heiße|wohne in|me llamo|m'appelle|зовут)) "
    rf"(?P<name>{_WORD}(?: {_WORD}){{0,2}}+)(?!\w)"
    rf"|(?<=(?:\b\p{{Ll}}{{1,20}}|,) )(?P<name>{_WORD}(?: {_WORD}){{1,2}}+)(?!\w| \p{{Lu}}\p{{Ll}})"
    r"|(?:我叫|名字是|名字叫|名前は)(?P<name>[\p{Han}\p{Katakana}ー]{2,6}+)(?=[\p{P}\sで]|$)"
    r"|(?P<name>[\p{Han}\p{Katakana}ー]{2,6}+)と申します"
    r"|이름은 (?P<name>\p{Hangul}{2,4})(?:입니다|이에요|예요)"
    r"|(?:اسمي|मेरा नाम|שמי) (?P<name>[\p{L}\p{M}]{2,20}+)"
)
_CONSTRAINT = regex.compile(
    r"(?i)^(?:(?:and|but|also|please|just),? )*(?:never|always|do not|don['’]t)\b"
    # These open a remark, not an order.
    r"(?! (?:worry|know|mind|think|see|feel|get|been|had|saw|seen|thought|heard|\w{3,}ed)\b)"
    r"|\bmust\b(?! (?:have|feel|love|be (?:an?|some|so|really|very|quite|\w+(?:ing|some|ful)))\b)"
    r"|\b(?:allerg\w+|al[eé]rgi\w+|do(?: not|n['’]t) want|no more than|no later than"
    r"|my budget|deadline is|niemals|darf nicht|auf keinen fall|nunca|no quiero|jamais|je ne veux pas"
    r"|нельзя|никогда|аллерги\w+|обязательно)\b"
    r"|不要|必须|不能超过|禁止|过敏|過敏|ないでください|必ず|アレルギー|절대|반드시|알레르기|حساسية|एलर्जी"
)
_OPINION = regex.compile(r"(?i)\b(?:i think|i guess|maybe|perhaps)\b")
_SENTENCE_END = regex.compile(r"(?<=[.!?।؟])\s+|(?<=[。！？])|\n")


class Value(NamedTuple):
    #: "id", "path", "link", "email", "amount", "date", "name" or "constraint".
    kind: str
    text: str


def values_in(text: str, *, is_prose: bool) -> Iterator[Value]:
    """The ids, paths, amounts and dates of a text. In prose, which a person typed, a short number may be an id too.

    >>> [value.text for value in values_in("Line 1204 of src/app.py bills order 88213 $42.10.", is_prose=True)]
    ['src/app.py', '88213', '$42.10']
    """
    for found in _VALUE.finditer(text):
        kind = str(found.lastgroup)
        spelling = found[0].rstrip(".:?")
        if kind != "id":
            yield Value(kind, spelling)
            continue
        before = text[max(found.start() - _LABEL_CHARACTERS, 0) : found.start()]
        if _is_id(spelling, before=before, is_prose=is_prose):
            yield Value(kind, spelling.removeprefix("#"))


def _is_id(word: str, *, before: str, is_prose: bool) -> bool:
    if len(word) < 4 or _NOT_AN_ID.fullmatch(word):
        return False
    if word.startswith("#") and not is_prose:
        return False
    if word.isdigit():
        if _ID_LABEL_BEFORE.search(before):
            return True
        if word.endswith("000") or (before and _LINE_NUMBER_BEFORE.search(before)):
            return False
        return is_prose or len(word) >= _DIGITS_OF_AN_ID
    digits = sum(character.isdigit() for character in word)
    return digits >= 3 or (word.isupper() and len(word) >= 5)


def names_in(text: str) -> Iterator[Value]:
    """Names of two or three words, and any that is introduced as one. A lone capital, as in React, proves nothing.

    >>> [value.text for value in names_in("I use React with Ana Silva. 我叫王小明。")]
    ['Ana Silva', '王小明']
    """
    for found in _NAME.finditer(text):
        yield Value("name", found["name"])


def constraints_in(text: str) -> Iterator[Value]:
    """The sentences that lay down a rule.

    >>> [value.text for value in constraints_in("I don't know. Never call me before noon.")]
    ['Never call me before noon']
    """
    for sentence in sentences_of(text):
        is_statement = not sentence.endswith(("?", "？", "؟", ":"))
        if is_statement and _SHORTEST_CONSTRAINT <= len(sentence) <= LONGEST_CONSTRAINT:
            rule = sentence.strip(" -*.!。！")
            if _CONSTRAINT.search(rule) and not _OPINION.search(rule):
                yield Value("constraint", rule)


def sentences_of(text: str) -> Iterator[str]:
    """Each sentence or line that is not empty."""
    for sentence in _SENTENCE_END.splititer(text):
        if sentence.strip():
            yield sentence.strip()
