"""Packed files: the JSON files of an export's ZIP, and gzip."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO

from ctxlab.core.errors import CtxlabError
from ctxlab.formats.limits import check_unpacked

#: The first four bytes of a ZIP that holds files, and of an empty one.
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
GZIP_SIGNATURE = b"\x1f\x8b"
#: Packings that are not read, by their first four bytes.
_OTHER_PACKINGS = {b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zX": "xz", b"BZh9": "bzip2", b"7z\xbc\xaf": "7-Zip"}
_CHUNK = 2**20
#: With any other method, `zipfile` may unpack far more bytes than a read asks for.
_SAFE_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def refuse_other_packings(signature: bytes) -> None:
    if packing := _OTHER_PACKINGS.get(signature):
        raise CtxlabError(f"The file is packed with {packing}. Unpack it first: ctxlab unpacks only gzip and ZIP.")


def gunzipped(file: IO[bytes], *, packed_size: int, limit: int) -> bytes:
    """The content of a gzip file. Unpacking stops as soon as it passes the limit."""
    unpacked = BytesIO()
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as stream:
            while chunk := stream.read(_CHUNK):
                unpacked.write(chunk)
                check_unpacked(unpacked.tell(), packed_size=packed_size, limit=limit)
    except (zlib.error, EOFError, OSError) as error:
        raise CtxlabError(f"The gzip file cannot be unpacked: {error!s:.100}.") from None
    return unpacked.getvalue()


def json_members(file: IO[bytes], *, packed_size: int, limit: int) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each JSON file in a ZIP, such as `("conversations.json", b"[...]")`, in order of name.

    Pictures and other files are never unpacked, so they do not count towards the limit.
    """
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if _is_json(member)]
            members.sort(key=lambda member: member.filename)
            size = sum(member.file_size for member in members)
            check_unpacked(size, packed_size=packed_size, limit=limit)
            for member in members:
                yield member.filename, _unpack(archive, member)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise CtxlabError(f"The ZIP cannot be unpacked: {error!s:.100}.") from None


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in _SAFE_COMPRESSIONS:
        raise CtxlabError("The ZIP uses an unusual compression. Unpack it and open its JSON file.")
    with archive.open(member) as stream:
        # The ZIP may understate a file's size, so the read has a bound of its own.
        return stream.read(member.file_size + 1)


def _is_json(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    if path.name.startswith("."):
        return False  # macOS adds a hidden "._name.json" of metadata beside each file.
    return path.suffix.lower() in (".json", ".jsonl")
