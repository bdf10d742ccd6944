"""Forms made from a graph's schemas, and the answers to its interrupts."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from threadglass import Approval, InputError
from threadglass.agent.graphs.custom.adapter import EVERY_NODE
from threadglass.agent.graphs.custom.fields import WHOLE, StateField, input_fields, takes_one_value
from threadglass.agent.messages.values import plain_value
from threadglass.agent.text.preview import preview
from threadglass.agent.threads.catalogue.metadata import as_text

from ..chat.composer import start_turn
from ..common import PageContext, attempt, dialog, plain, row, submit
from ..messages.approval_form import draw_held_back
from ..state.values import draw_value

Reader = Callable[[], Any]


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"That is not valid JSON: {error}.") from None


def draw_inputs(fields: Mapping[str, StateField], values: Mapping[str, Any], key: str) -> Reader:
    """A widget for each field. The result reads them, and leaves out those that are empty."""
    for name, field in fields.items():
        label, slot = f"{plain(name)} ({plain(field.label)})", f"{key} = {name}"
        value, default = plain_value(values.get(name)), field.default
        hint = "" if default is None else preview(as_text(plain_value(default)), 200)
        if choices := [True, False] if field.kinds == (bool,) else field.choices:
            index = choices.index(value) if value in choices else None
            st.selectbox(label, choices, index, key=slot, placeholder=hint or "Not set")
        else:
            text = "" if value is None else as_text(value)
            is_simple = all(kind in (str, int, float) for kind in field.kinds)
            is_short = is_simple and "\n" not in text and len(hint) < 80
            widget = st.text_input if is_short else st.text_area
            widget(label, text, key=slot, placeholder=hint or ("" if is_simple else "JSON"))

    if len(fields) > 1:
        st.caption("A field that you leave empty is not sent.")

    def read() -> dict[str, Any]:
        typed = {name: st.session_state[f"{key} = {name}"] for name in fields}
        given = {name: value for name, value in typed.items() if value not in ("", None)}
        return {n: fields[n].parse(v) if isinstance(v, str) else v for n, v in given.items()}

    return read


def draw_graph_input(page: PageContext, key: str, given: Any = None) -> Reader:
    graph = page.workspace.graph
    if not takes_one_value(graph):
        return draw_inputs(input_fields(graph), given if isinstance(given, dict) else {}, key)
    read = draw_inputs(input_fields(graph), {WHOLE: given}, key)
    return lambda: read().get(WHOLE, {})


def draw_input_form(page: PageContext) -> None:
    """For the first turn of a graph without messages."""
    with st.form(key := page.key("input")):
        read = draw_graph_input(page, key)
        run = (lambda: start_turn(page, read()),)
        st.form_submit_button("Run", type="primary", on_click=attempt, args=run)


@dialog("Run the graph", width="medium")
def send_input(page: PageContext) -> None:
    with st.form("whole input", border=False):
        read = draw_graph_input(page, "whole input")
        submit("Run", lambda: start_turn(page, read()))


@dialog("This thread's context", width="medium")
def edit_context(page: PageContext) -> None:
    thread, settings = page.graph_thread, page.workspace.settings
    who = f"{plain(settings.user_key)} and {plain(settings.tenant_key)}"
    st.caption(f"The graph always gets the user and the tenant, as {who}.")
    if not (fields := thread.adapter.context_fields()):
        st.info("Its context schema has no other field to set.")
        return
    with st.form("context", border=False):
        read = draw_inputs(fields, thread.options.context, "context")
        submit("Save", lambda: thread.configure(context=read()), page.stay)


@dialog("Breakpoints")
def edit_breakpoints(page: PageContext) -> None:
    thread = page.graph_thread
    now, nodes = thread.options.breakpoints, thread.adapter.nodes
    with st.form("breakpoints", border=False):
        st.caption("In this thread, the graph pauses before these nodes.")
        every = [EVERY_NODE] if st.checkbox("**Every node**", EVERY_NODE in now) else []
        chosen = [node for node in nodes if st.checkbox(plain(node), node in now)]
        submit("Save", lambda: thread.configure(breakpoints=every + chosen), page.stay)


def draw_interrupts(page: PageContext, approval: Approval, side: str = "") -> None:
    def answer(id_: str, key: str, read: Callable[[str], Any]) -> None:
        page.graph_thread.answer_each({id_: read(st.session_state[f"{key} text"])}, approval.id)

    for asked in approval.interrupts:
        with st.form(key := f"interrupt {side} {approval.id} {asked.id}", enter_to_submit=False):
            st.markdown(f":orange-badge[interrupt] **{plain(asked.node)}** asks")
            draw_value(asked.value)
            st.text_area("Your answer", key=f"{key} text", height=68)
            with row(gap="xsmall"):
                for kind, read in {"text": str, "JSON": parse_json}.items():
                    st.form_submit_button(
                        f"Answer as {kind}",
                        type="primary" if read is str else "secondary",
                        on_click=attempt,
                        args=(answer, asked.id, key, read),
                    )
    draw_held_back(page)
