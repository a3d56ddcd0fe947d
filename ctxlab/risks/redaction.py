"""Mask keys and personal details before they reach a prompt.

detect-secrets knows the shapes of providers' keys, libphonenumber finds telephone numbers, and
python-stdnum checks card numbers and IBANs.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

MISSES = (
    "names, street addresses, dates of birth, national id numbers, passwords in ordinary sentences, "
    "keys with no known prefix or label, and numbers that are spelled out"
)

_PATTERNS = (
    ("KEY", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|\Z)()"),
    ("KEY", r"\b(?:sk-|AIza|hf_)[\w-]{16,}()"),
    (
        "KEY",
        r"(?i:(?:password|passwd|secret|api[_ -]?key|token)[\"']? ?[:=] ?[\"']?|bearer )([^\s\"',;]{6,})",
    ),
    ("EMAIL", r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+()"),
)
_CARD = re.compile(r"(?<!\d)(?:\d{13,19}|\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?!\d)")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b")
_KEY_LIKE = re.compile(r"[\w./+:@=-]{16,400}")


class Redacted(NamedTuple):
    text: str
    #: Each placeholder and what it stands for. Keep this out of the prompt.
    masked: dict[str, str]


def redact(text: str, region: str = "US") -> Redacted:
    """One value always gets one placeholder. `region` is for telephone numbers with no country code."""
    placeholders: dict[str, str] = {}
    seen: Counter[str] = Counter()
    pieces, at = [], 0
    for start, end, kind in sorted(_findings(text, region), key=lambda found: (found[0], -found[1])):
        if start >= at:
            if (value := text[start:end]) not in placeholders:
                seen[kind] += 1
                placeholders[value] = f"[{kind}_{seen[kind]}]"
            pieces += [text[at:start], placeholders[value]]
        at = max(at, end)
    return Redacted("".join([*pieces, text[at:]]), {mask: value for value, mask in placeholders.items()})


def _findings(text: str, region: str) -> Iterator[tuple[int, int, str]]:
    from phonenumbers import PhoneNumberMatcher
    from stdnum import iban, luhn

    for kind, pattern in _PATTERNS:
        yield from ((*match.span(1 if match[1] else 0), kind) for match in re.finditer(pattern, text))
    for match in _KEY_LIKE.finditer(text):
        if any(shape.search(match[0]) for shape in _key_shapes()):
            yield match.start(), match.start() + len(match[0].rstrip(".")), "KEY"
    yield from ((*m.span(), "CARD") for m in _CARD.finditer(text) if luhn.is_valid(re.sub("[ -]", "", m[0])))
    yield from ((*m.span(), "IBAN") for m in _IBAN.finditer(text) if iban.is_valid(m[0]))
    yield from ((m.start, m.end, "PHONE") for m in PhoneNumberMatcher(text, region))


@cache
def _key_shapes() -> list[re.Pattern[str]]:
    # Only the patterns are used. The detectors' own checks would send a key to its provider.
    from detect_secrets.plugins import aws, basic_auth, github_token, jwt, pypi_token, sendgrid, slack, stripe

    detectors = (
        *(aws.AWSKeyDetector, basic_auth.BasicAuthDetector, github_token.GitHubTokenDetector),
        *(jwt.JwtTokenDetector, pypi_token.PypiTokenDetector, sendgrid.SendGridDetector),
        *(slack.SlackDetector, stripe.StripeDetector),
    )
    return [shape for detector in detectors for shape in detector().denylist]
