"""Dates as a model reads them."""

import time
from datetime import UTC, datetime

LAST_MOMENT = 2**36  # beyond this, a time cannot be shown as a date


def utc_offset() -> int:
    """This computer's, in seconds. A request records it, so its dates can be written again."""
    return time.localtime().tm_gmtoff


def day_of(moment: float, offset: int) -> str:
    """`Saturday, 2 January 2027`"""
    day = datetime.fromtimestamp(moment + offset, UTC)
    return f"{day:%A}, {day.day} {day:%B %Y}"
