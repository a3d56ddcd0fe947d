"""Word lists: those by which `selective` marks a message, in the languages that they cover, and those of failure."""

import re

#: For each cue: whole words, and then phrases of the scripts that have no spaces.
_CUES = {
    "correction": (
        r"actually|instead|i meant?|correction|my mistake|typo|no longer|scratch that|make (?:it|that)|after all|"
        r"second thoughts?|changed? my mind|never mind|(?:chang|switch|mov|updat)e?d? (?:it |that |back )?to|"
        r"(?:is|are) now|(?:have|has|ve) moved|my new|stattdessen|korrektur|ich meinte|doch|lieber|"
        r"mejor|en realidad|en (?:vez|lugar) de|al final|cambi[aeoé]\w*|finalement|plutôt|en fait|au lieu de|"
        r"invece|anzi|na verdade|afinal|em vez de|лучше|вместо|вс[её]-таки|передумала?",
        "更正|改成|改为|改到|改回|换成|其实|还是|訂正|変更|ではなく|やっぱり|やはり|대신|변경",
    ),
    "constraint": (
        r"never(?! (?:\w+[^e]ed|heard|been|had|got|saw|seen|came|became)\b)|must|"
        r"always|only if|unless|at (?:most|least)|no (?:more|later) than|not allowed|allerg\w+|deadline|"
        r"(?:do not|don['’]t|won['’]t|will not|cannot|can['’]t) (?:want|accept|use|take|eat|have|touch|send|change)|"
        r"^(?:please )?(?:do not|don['’]t|avoid)|(?:has|have|needs?) to be|"
        r"niemals|muss|müssen|darf|keine?n?|spätestens|nunca|no quiero|jamais|нельзя|никогда",
        "必须|不要|不能|过敏|必ず|ないで|アレルギー|までに",
    ),
    "commitment": (
        r"(?:i|we)(?: will|['’]ll| shall| promise| am going to)(?! not)|you will (?:get|receive|hear)|"
        r"ich werde|wir werden|versprech\w+",
        "我会|我们会|承诺|保证|いたします|約束",
    ),
    "decision": (
        r"verified|confirmed|approved|agreed|decided|let['’]s (?:go|use)|go with|"
        r"bestätigt|entschieden|vereinbart",
        "已确认|决定|確認しました|決めました",
    ),
}
_CUE = re.compile("|".join(rf"\b(?:{words})\b|{phrases}" for words, phrases in _CUES.values()))

#: How a failure reads in the output of a program, which is in English whatever language the chat is in.
FAILURE = re.compile(
    r"^\W{0,8}(?:\w*(?:error|exception)|fail(?:ed|ure)?|fatal|panic|denied|traceback)\b|\berror(?: \w+)?:|"
    r"\b(?:failed|declined|rejected|refused)\b",
    re.IGNORECASE,
)


def has_cue(text: str) -> bool:
    """Whether it seems to hold a correction, a constraint, a commitment or a decision.

    >>> has_cue("You must not ring before noon."), has_cue("Hello.")
    (True, False)
    """
    return _CUE.search(text.lower()) is not None
