"""Draws values of any type, and what differs between two states."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from langchain_core.messages import BaseMessage

from threadglass.agent.checkpoints.diff import ABSENT, diff
from threadglass.agent.messages.notes import notes_of
from threadglass.agent.messages.values import has_messages, plain_value
from threadglass.agent.text.preview import preview
from threadglass.agent.threads.catalogue.metadata import as_text

from ..common import plain
from ..timeline.word_diff import changed_words

MESSAGES_SHOWN = 60
ITEMS_SHOWN = 200
LETTERS_SHOWN = 20_000
# LangGraph's names for what an @entrypoint and a @task return.
FIELD_NAMES = {"__end__": "output", "__previous__": "previous", "__return__": "returned"}


def words_of(message: BaseMessage) -> str:
    calls = [f"{call['name']}({call['args']})" for call in getattr(message, "tool_calls", [])]
    removes = [f"removes {message.id}"] if message.type == "remove" else []
    return " ".join([message.text, *calls, *removes])


def kind_of(message: BaseMessage) -> str:
    return "Summary" if "fold" in notes_of(message) else type(message).__name__


def line_of(message: BaseMessage) -> str:
    return plain(preview(words_of(message), 400))


def draw_message_lines(messages: Sequence[BaseMessage]) -> None:
    if len(messages) > MESSAGES_SHOWN:
        st.caption(f"The last {MESSAGES_SHOWN} of {len(messages):,} messages.")
    for message in messages[-MESSAGES_SHOWN:]:
        st.markdown(f":gray-badge[{kind_of(message)}] {line_of(message)}")


def shortened(value: Any) -> Any:
    """Plain JSON that a browser can draw at once."""
    if isinstance(value, str) and len(value) > LETTERS_SHOWN:
        return f"{value[:LETTERS_SHOWN]}… and {len(value) - LETTERS_SHOWN:,} more characters"
    if not isinstance(value, list | dict):
        return value
    more = [f"… and {len(value) - ITEMS_SHOWN:,} more"] if len(value) > ITEMS_SHOWN else []
    if isinstance(value, list):
        return [*more, *map(shortened, value[-ITEMS_SHOWN:])]
    kept = {name: shortened(inner) for name, inner in [*value.items()][:ITEMS_SHOWN]}
    return kept | dict.fromkeys(more, "")


def draw_value(value: Any) -> None:
    if has_messages(messages := value if isinstance(value, list) else [value]):
        if len(messages) > 1 or len(words := words_of(messages[0])) < 400:
            draw_message_lines(messages)
        else:
            st.markdown(f":gray-badge[{kind_of(messages[0])}]")
            st.text(shortened(words))
        return
    line = as_text(shown := shortened(plain_value(value))) or '""'
    if isinstance(shown, list | dict) and len(line) > 160:
        st.json(line, expanded=2)
    else:
        st.text(line)


def draw_fields(fields: Mapping[str, Any] | Sequence[tuple[str, Any]]) -> None:
    for name, value in [*(fields.items() if isinstance(fields, Mapping) else fields)][:ITEMS_SHOWN]:
        label = f":blue[**{plain(FIELD_NAMES.get(name, str(name))) or 'unnamed'}**]"
        line = as_text(value) if isinstance(value, str | int | float | None) else ""
        with st.container(gap="xxsmall"):
            if line and line == preview(line, 200):
                st.markdown(f"{label}&ensp;{plain(line)}")
            else:
                st.markdown(label)
                draw_value(value)


def draw_diff(before: Any, after: Any) -> None:
    changes = diff(before, after)
    for path, old, new in changes[-MESSAGES_SHOWN:]:
        if old is ABSENT or new is ABSENT:
            badge = ":green-badge[added]" if old is ABSENT else ":red-badge[removed]"
            value = plain(preview(_text(new if old is ABSENT else old), 400))
            st.markdown(f"{badge} **{plain(path)}** {value}")
        else:
            was, now = changed_words(_text(old), _text(new))
            if not (was or now):  # they differ only in their type, or in spaces
                was, now = (plain(preview(json.dumps(value), 400)) for value in (old, new))
            lines = (
                f":orange-badge[changed] **{plain(path)}**",
                f":gray[was] {was}",
                f":gray[now] {now}",
            )
            st.markdown("  \n".join(lines))
    if not changes:
        st.caption("The two states are the same.")
    elif len(changes) > MESSAGES_SHOWN:
        st.caption(f"These are the last {MESSAGES_SHOWN} of {len(changes):,} differences.")


def _text(value: Any) -> str:
    if isinstance(value, dict) and {"type", "content"} <= value.keys():
        return f"{value['type']}: {as_text(value['content'] or value.get('tool_calls', ''))}"
    return as_text(value)
