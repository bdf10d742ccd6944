"""The inspector for a graph of your own: each model call as it was made, and each store call."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from threadglass import CheckpointRow
from threadglass.agent.graphs.custom.calls import Call
from threadglass.agent.text.preview import preview
from threadglass.agent.threads.catalogue.metadata import as_text

from ..common import PageContext, dialog, draw_tabs, limit_of, plain, show_more
from ..state.store_items import draw_item_value, item_name
from ..state.values import MESSAGES_SHOWN, draw_fields, shortened
from ..timeline.activity import store_badge

CALLS_SHOWN = 30


@dialog("Model and store calls", width="large")
def inspect_calls(page: PageContext, steps: Sequence[CheckpointRow]) -> None:
    draw_calls(page, steps)


def draw_calls(page: PageContext, steps: Sequence[CheckpointRow]) -> None:
    """Of the nodes that started from these checkpoints."""
    calls, key = page.graph_thread.calls(steps), f"calls {steps[0].id if steps else ''}"
    if not calls:
        st.caption("No call to a LangChain model or to the store is recorded here.")
    limit = limit_of(key, CALLS_SHOWN)
    for number, call in enumerate(calls[:limit]):
        label = f"**{plain(call.node) or 'The graph'}** · {_summary(call)}"
        panel = st.expander(label, len(calls) == 1, key=f"{key} {number}", on_change="rerun")
        if panel.open:
            with panel:
                if call.kind == "model":
                    _draw_model_call(call, f"{key} {number}")
                else:
                    _draw_store_call(page, call)
    if len(calls) > limit:
        show_more(key, limit, f"Show more of the {len(calls):,} calls")


def _summary(call: Call) -> str:
    if call.kind == "model":
        name = plain(str(call.options.get("model", "")))
        failed = " :red-badge[did not finish]" if call.error else ""
        return f":violet-badge[model] {name} :gray[· {call.seconds:.2f} s]{failed}"
    place = call.request.get("namespace") or call.request.get("namespace_prefix") or ()
    found = "" if call.kind in ("put", "delete") else f" :gray[· {len(call.result):,} found]"
    return f"{store_badge(call.kind)} {plain(preview('/'.join(place)))}{found}"


def _draw_model_call(call: Call, key: str) -> None:
    def in_words() -> None:
        if len(call.request) > MESSAGES_SHOWN:
            st.caption(f"The last {MESSAGES_SHOWN} of {len(call.request):,} messages.")
        for message in call.request[-MESSAGES_SHOWN:]:
            _draw_message(f":gray-badge[{plain(message['type'])}]", message)
        _draw_message(":green-badge[its answer]", call.result)

    if call.error:
        st.warning(plain(call.error))
    exact = {"messages": call.request, "options": call.options, "answer": call.result}
    draw_tabs({"Messages": in_words, "The exact call": lambda: st.json(exact, expanded=2)}, key)


def _draw_message(label: str, message: dict[str, Any]) -> None:
    parts = filter(None, (message["content"], message.get("tool_calls")))
    with st.container(gap="xxsmall"):
        st.markdown(label)
        st.text(shortened("\n".join(map(as_text, parts))))


def _draw_store_call(page: PageContext, call: Call) -> None:
    draw_fields(call.request)
    if page.student:  # the graph may have read other students' items
        return
    for found in call.result[:CALLS_SHOWN]:
        with st.container(border=True, gap="xsmall"):
            if isinstance(found, dict):
                st.markdown(item_name(found["namespace"], found["key"]))
                draw_item_value(found["value"])
            else:
                st.text("/".join(found))
