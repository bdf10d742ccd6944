"""How the last prompts of two chats differ."""

from contextlib import suppress
from difflib import unified_diff

import streamlit as st

from threadglass import NotFoundError
from threadglass.agent.isolation.custom.markers import content_of
from threadglass.agent.messages.chat import replies_in
from threadglass.agent.threads.catalogue.metadata import as_text

from ..common import PageContext


def draw_diff(*chats: PageContext) -> None:
    left, right = map(_last_prompt, chats)
    if not left or not right:
        st.caption("Each side needs a reply from a model first.")
    elif left == right:
        st.caption("They are the same, letter for letter.")
    else:
        st.caption("Lines marked - went to the left model only, and + to the right one only.")
        lines = [*unified_diff(left, right, lineterm="")][2:]
        st.code("\n".join(lines), "diff", wrap_lines=True)


def _last_prompt(chat: PageContext) -> list[str]:
    if chat.graph:
        steps = [step for turn in chat.graph_thread.turns(1) for step in turn.steps]
        calls = chat.graph_thread.calls(steps) if steps else []
        prompts = [call.request for call in calls if call.kind == "model"]
        texts = (
            f"[{m['type']}]\n{content_of([m['content'], m.get('tool_calls')])}"
            for p in prompts
            for m in p
        )
        return [line for text in texts for line in text.splitlines()]
    with suppress(NotFoundError):
        for reply in replies_in(chat.thread.transcript(1).messages)[-1:]:
            body = chat.thread.inspector.request(reply.id or "").body
            lines = [f"[tools] {', '.join(tool['function']['name'] for tool in body['tools'])}"]
            for message in body["messages"]:
                lines += [f"[{message['role']}]", *message.get("content", "").splitlines()]
                for call in (call["function"] for call in message.get("tool_calls", ())):
                    lines.append(f"calls {call['name']} {as_text(call['arguments'])}")
            return lines
    return []
