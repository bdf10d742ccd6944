"""The text of a file that somebody chose, as editors and spreadsheets save it."""

import re
from contextlib import suppress

from charset_normalizer import from_bytes

from ..errors import InputError

MAX_BYTES = 500_000_000  # of any file that is imported
_FENCED = re.compile(r"\A```\w*\r?\n(.*)```\s*\Z", re.DOTALL)  # as copied from a chat


def read_text(name: str, data: bytes, limit: int = MAX_BYTES) -> str:
    if len(data) > limit:
        raise InputError(f"{name} is larger than {limit // 10**6} MB.")
    return _FENCED.sub(r"\n\1", _decoded(name, data))


def _decoded(name: str, data: bytes) -> str:
    # Asked to choose, the library reads some short UTF-8 texts as cp1252, such as "€5".
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    if (text := from_bytes(data, cp_isolation=["utf_16", "cp1252"]).best()) is None:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Western text. Save it as UTF-8.")
    return str(text)
