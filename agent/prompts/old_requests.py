"""Requests as stored formats 1 and 2 recorded them. Nothing here may ever change.

They name no layout, since there was only this one. And they give the limit on a tool's result in
tokens, so it takes the token count of that time to find where the result was cut.
"""

import re
from collections.abc import Sequence
from typing import Any, cast

from langchain_core.messages import BaseMessage, ToolMessage

from ..messages.notes import Request
from ..text.prompt_text import Layout

OLD_LAYOUT = Layout(
    tools="",
    summary="\n\nSummary of the earlier conversation:\n",
    date="",
    memories_open="<memories>\n",
    said_on="",
    memories_close="\n</memories>\n\n",
    blanked="[no longer available]",
    not_run="{tool} did not run.",
    cut="\n[cut to fit: {count:,} more characters]",
    names_results=False,
)
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\S|\n| {2,8}|\t")
_WIDE = re.compile("[\u0800-\U0010ffff]")


def upgraded(request: Request, sent: Sequence[BaseMessage]) -> Request:
    """The request with all of today's fields. An empty `layout` stands for `OLD_LAYOUT`."""
    old = cast(dict[str, Any], request)
    if "layout" in old:
        return request
    cuts = {}
    for result in (message for message in sent if isinstance(message, ToolMessage)):
        kept: str = result.text
        while (size := len(_TOKEN.findall(kept)) + len(_WIDE.findall(kept))) > old["clip"]:
            kept = kept[: len(kept) * old["clip"] // size]
            cuts[result.tool_call_id] = len(kept)
    added = {"layout": "", "spelled_tools": False, "utc_offset": 0, "cuts": cuts}
    return cast(Request, old | added)
