"""JSON text to values, with errors that say where the text went wrong."""

import json
from typing import Any

from ctxlab.errors import CtxlabError

#: Real chats and tool schemas stay under 30 levels. Copying and counting recurse, so there must be a limit.
MAX_DEPTH = 100
_TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep."


def parse_json(text: str | bytes) -> Any:
    """The value of a JSON text. Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        value = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except json.JSONDecodeError as error:
        raise CtxlabError(
            f"The JSON is broken at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except UnicodeDecodeError:
        raise CtxlabError("The file is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError:
        raise CtxlabError("The JSON holds a number with thousands of digits.") from None
    except RecursionError:
        raise CtxlabError(_TOO_DEEP) from None
    check_depth(value)
    return value


def check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]  # type: ignore[attr-defined]
    raise CtxlabError(_TOO_DEEP)
