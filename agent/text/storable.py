"""Makes JSON from a model or a file safe to store: no NaN, huge numbers or half characters."""

import json
import math
import re
from typing import Any

MAX_NESTING = 20
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def storable(value: Any, depth: int = MAX_NESTING) -> Any:
    """The same JSON, with whatever has no place in it written out as text."""
    if isinstance(value, str):
        return _HALF_CHARACTER.sub("\ufffd", value)
    if isinstance(value, dict) and depth:
        return {storable(str(name)): storable(inner, depth - 1) for name, inner in value.items()}
    if isinstance(value, list) and depth:
        return [storable(inner, depth - 1) for inner in value]
    if value is None or (isinstance(value, int) and abs(value) < 2**63):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return storable(json.dumps(value, default=str, ensure_ascii=False))
