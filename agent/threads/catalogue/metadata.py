"""Labels of the user's own on threads and turns, such as `{"ticket": "QA-17", "run": 3}`."""

import json
from typing import Any

from ...errors import InputError
from ...text.validation import clean_name, clean_text

MAX_METADATA_LENGTH = 4000
Metadata = dict[str, Any]


def clean_metadata(metadata: Metadata) -> Metadata:
    if not isinstance(metadata, dict) or not all(isinstance(name, str) for name in metadata):
        raise InputError("Metadata is a JSON object.")
    try:
        text = json.dumps(metadata, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Metadata must be plain JSON: {error}.") from None
    values = json.loads(clean_text(text, "Metadata", MAX_METADATA_LENGTH))
    return {clean_name(name, "A metadata name"): value for name, value in values.items()}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def matches(metadata: Metadata, wanted: Metadata) -> bool:
    """Compared as text, so that a typed `run=3` finds the number 3."""
    return all(
        name in metadata and as_text(metadata[name]) == as_text(value)
        for name, value in wanted.items()
    )
