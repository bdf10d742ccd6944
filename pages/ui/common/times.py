"""Times in the browser's time zone."""

from datetime import datetime, timedelta, timezone

import streamlit as st


def local_day(moment: float) -> str:
    then = _local(moment)
    return "today" if then.date() == datetime.now(then.tzinfo).date() else f"{then:%d %b %Y}"


def local_time(moment: float) -> str:
    """With the date, unless it is today."""
    day, then = local_day(moment), _local(moment)
    return f"{then:%H:%M:%S}" if day == "today" else f"{day}, {then:%H:%M}"


def _local(moment: float) -> datetime:
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    return datetime.fromtimestamp(moment, zone)
