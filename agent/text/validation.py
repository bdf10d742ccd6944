"""Checks on the names and texts that people type."""

import re
import unicodedata

from ..errors import InputError

MAX_NAME_LENGTH = 100


def clean_text(text: str, what: str, limit: int) -> str:
    """Text that can be stored anywhere, or an error that says why not."""
    if len(text) > limit:
        raise InputError(f"{what} can have {limit:,} characters; this one has {len(text):,}.")
    if not text.strip():
        raise InputError(f"{what} cannot be empty.")
    if odd := re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"{what} cannot hold the character U+{ord(odd[0]):04X}.")
    return text


def clean_name(name: str, what: str) -> str:
    """A name on one line, the same however its spaces and accents were typed."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise InputError(f"{what} cannot hold control characters.")
    return clean_text(name, what, MAX_NAME_LENGTH)
