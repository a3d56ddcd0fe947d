"""One reader a file format. Adding one takes a file and a line in `readers.READERS`."""

from ctxlab.formats.files import COMMAND_LIMIT, PAGE_LIMIT, load, read_file, read_scenarios
from ctxlab.formats.readers import ChatLike, as_conversation

__all__ = [
    "COMMAND_LIMIT",
    "PAGE_LIMIT",
    "ChatLike",
    "as_conversation",
    "load",
    "read_file",
    "read_scenarios",
]
