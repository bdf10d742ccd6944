"""Codes that can be read from a projector, and typed in any letter case or grouping."""

import secrets

LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # without I, L, O, 0 and 1


def new_code(*groups: int) -> str:
    """`new_code(3, 3)` is like `K7M-Q2X`."""
    return "-".join("".join(secrets.choice(LETTERS) for _ in range(size)) for size in groups)


def is_code(typed: str, code: str) -> bool:
    bare = ("".join(filter(str.isalnum, text.upper())).encode() for text in (typed, code))
    return secrets.compare_digest(*bare)
