"""The player's script and style sheet, each put together from its files."""

from functools import cache
from pathlib import Path

from ctxlab.course.pictures.markup import COLOUR_CLASSES

_HERE = Path(__file__).parent
#: In the order in which they build on each other. They share one scope.
_SCRIPTS = (
    "dom",
    "progress",
    "picture",
    "controls",
    "frames",
    "outline",
    "bar",
    "room",
    "steps",
    "quiz",
    "instrument",
    "player",
)
_STYLES = ("base", "player", "room", "pictures", "stage", "charts", "audit")


@cache
def script() -> str:
    """It defines `mountPage` and `mountInstrument`."""
    return "\n".join((_HERE / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)


@cache
def styles() -> str:
    """Every rule applies only inside an element of the class "ctx". A scene's own rules stand beside its code."""
    paths = [_HERE / f"{name}.css" for name in _STYLES] + sorted((_HERE.parent / "scenes").rglob("*.css"))
    rules = "\n".join(path.read_text("utf-8") for path in paths)
    return f"{(_HERE / 'page.css').read_text('utf-8')}\n.ctx {{\n{COLOUR_CLASSES}\n{rules}\n}}"
