"""The tabs of a checkpoint's drawer, for any state."""

import json
from collections.abc import Callable
from functools import partial

import streamlit as st
from langgraph.graph import START

from threadglass import Snapshot
from threadglass.agent.graphs.custom.fields import state_fields
from threadglass.agent.messages.values import plain_value

from ..common import PageContext, limit_of, plain, show_more, submit
from ..state.store_items import ITEMS_AT_FIRST
from ..state.values import draw_diff, draw_fields
from ..state.writes import draw_writes
from ..timeline.time_travel import choose_step, edit_message
from .calls import draw_calls
from .store import draw_items, visible_to


def _draw_state(page: PageContext, snapshot: Snapshot) -> None:
    if state_fields(page.workspace.graph):
        with st.expander("Edit the state", type="compact", icon=":material/edit:"):
            _draw_editor(page, snapshot)
    draw_fields(snapshot.values)
    if not snapshot.values:
        st.caption("The state is still empty. The next step adds the input.")


def _draw_editor(page: PageContext, snapshot: Snapshot) -> None:
    thread, step = page.graph_thread, snapshot.checkpoint
    fields, nodes = state_fields(thread.adapter.graph), [START, *thread.adapter.nodes]
    with st.container(horizontal=True):
        name = st.selectbox("Field", fields)
        hint = "The graph goes on along this node's edges, as if it had just run."
        node = st.selectbox(
            "As node", nodes, None, placeholder="Whatever made this step", help=hint
        )
    is_chat = name == "messages" and bool(snapshot.messages)
    calls_tools = is_chat and bool(getattr(snapshot.messages[-1], "tool_calls", None))
    if is_chat and not st.toggle("As JSON, to change a tool call or add a message", calls_tools):
        edit_message(page, snapshot, as_node=node)
        return
    field, value = fields[name], plain_value(snapshot.values.get(name))
    is_text = field.kinds == (str,)
    shown = (value or "") if is_text else json.dumps(value, ensure_ascii=False, indent=1)
    with st.form(f"edit field {name}", border=False):
        height = min(68 + 24 * shown.count("\n"), 320)
        text = st.text_area(f"Value ({plain(field.label)})", shown, height)
        is_added = st.checkbox("Pass it to the field's reducer, instead of replacing the value")
        update = partial(thread.branches.update_state, step.id, as_node=node, replace=not is_added)
        submit("Save on a new branch", lambda: update({name: field.parse(text)}), page.go)


def _draw_writes(page: PageContext, snapshot: Snapshot) -> None:
    history = page.graph_thread.history()
    draw_writes(history, history.get(snapshot.checkpoint.id))


def _draw_comparison(page: PageContext, snapshot: Snapshot) -> None:
    step = snapshot.checkpoint
    if other := choose_step(page, "What changed since", step.parent, without=step.id):
        draw_diff(page.thread.state(other).values, snapshot.values)


def _draw_calls(page: PageContext, snapshot: Snapshot) -> None:
    parent = snapshot.checkpoint.parent
    draw_calls(page, [page.thread.checkpoint(parent)] if parent else [])


def _draw_store(page: PageContext, snapshot: Snapshot) -> None:
    limit, at = limit_of(key := page.key("items at a step"), ITEMS_AT_FIRST), snapshot.checkpoint.id
    items = page.graph_thread.store_at(at, profile=visible_to(page), limit=limit + 1)
    st.caption("The store at this moment. Going back to a checkpoint does not change it.")
    draw_items(page, items[:limit], may_change=False)
    if not items:
        st.caption("It was empty.")
    elif len(items) > limit:
        show_more(key, limit)


GRAPH_TABS: dict[str, Callable[[PageContext, Snapshot], None]] = {
    "State": _draw_state,
    "Writes": _draw_writes,
    "Compare": _draw_comparison,
    "Calls": _draw_calls,
    "Store": _draw_store,
}
