"""How the last prompts of two chats differ."""

import json
from contextlib import suppress
from difflib import unified_diff

import streamlit as st
from threadglass.agent.messages.chat import replies_in

from threadglass import NotFoundError

from ..common.page_context import PageContext


def draw_diff(*chats: PageContext) -> None:
    left, right = map(_last_prompt, chats)
    if not left or not right:
        st.caption("Each side needs a reply first.")
    elif left == right:
        st.caption("They are the same, letter for letter.")
    else:
        st.caption("Lines marked - went to the left model only, and + to the right one only.")
        st.code(
            "\n".join(list(unified_diff(left, right, lineterm=""))[2:]), "diff", wrap_lines=True
        )


def _last_prompt(chat: PageContext) -> list[str]:
    with suppress(NotFoundError):
        for reply in replies_in(chat.thread.transcript(1).messages)[-1:]:
            body = chat.thread.inspector.request(reply.id or "").body
            lines = [f"[tools] {', '.join(tool['function']['name'] for tool in body['tools'])}"]
            for message in body["messages"]:
                calls = [call["function"] for call in message.get("tool_calls", ())]
                lines += [f"[{message['role']}]", *message.get("content", "").splitlines()]
                lines += [
                    f"calls {c['name']} {json.dumps(c['arguments'], ensure_ascii=False)}"
                    for c in calls
                ]
            return lines
    return []
