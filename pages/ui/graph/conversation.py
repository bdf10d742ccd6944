"""The stored turns of a graph of your own, and what can be done about the last one."""

import json
from functools import partial
from typing import Any

import streamlit as st

from threadglass import DamageError, NotFoundError, ThreadRecord
from threadglass.agent.graphs.custom.calls import STOPPED
from threadglass.agent.graphs.custom.reader import OUTPUT
from threadglass.agent.graphs.custom.turns import GraphTurn
from threadglass.agent.messages.notes import notes_of
from threadglass.agent.text.preview import preview
from threadglass.agent.threads.catalogue.metadata import as_text

from ..chat.conversation import TURNS_SHOWN
from ..chat.thread_view import ThreadView
from ..chat.turn_menu import draw_switcher, fork_through
from ..common import PageContext, button, dialog, limit_of, menu, plain, row, show_more, submit
from ..common.markdown import reply_markdown
from ..messages.stored import draw_any_messages, draw_copy_button, draw_question, reply_box
from ..state.values import draw_fields
from ..timeline.time_travel import draw_past, go_back
from .calls import inspect_calls
from .forms import draw_graph_input, draw_interrupts


def draw_turns(page: PageContext, chat: ThreadView) -> GraphTurn | None:
    """Returns the last one."""
    past = st.query_params.get("checkpoint") or None
    if not (at := past or chat.stored_up_to):
        return None
    limit = limit_of(key := page.key("turns"), TURNS_SHOWN)
    try:
        turns = page.graph_thread.turns(limit + 1, at=at)
    except (DamageError, NotFoundError) as error:
        st.error(f"{plain(str(error))} Nothing has been cleared.")
        if past:
            st.button("Back to the present", on_click=page.go)
        return None
    if len(turns) > limit:
        show_more(key, limit, "Show earlier turns")
    alternatives = {} if past else page.thread.branches.alternatives(limit, at=at)
    goes_on = bool(chat.runs and chat.runs[0].question is None and not past)
    for turn in turns[-limit:]:
        if turn.question.text:
            draw_question(turn.question)
        with reply_box() if turn.messages or turn.fields else st.container():
            draw_any_messages(turn.messages)
            _draw_fields(turn.fields, is_detail=bool(turn.messages))
            if not (goes_on and turn is turns[-1]):
                with row():
                    if turn.question.id in alternatives:
                        draw_switcher(page, turn.question, alternatives[turn.question.id])
                    draw_copy_button(turn.messages)
                    _draw_menu(page, turn, is_past=bool(past))
    return turns[-1] if turns else None


def _draw_fields(fields: dict[str, Any], is_detail: bool) -> None:
    if fields and is_detail:
        label = f"Also wrote: {plain(preview(', '.join(fields)))}"
        with st.expander(label, type="compact", icon=":material/data_object:"):
            draw_fields(fields)
    elif [*fields] == [OUTPUT] and isinstance(fields[OUTPUT], str):
        st.markdown(reply_markdown(fields[OUTPUT]), anchors=False)
    else:
        draw_fields(fields)


def _draw_menu(page: PageContext, turn: GraphTurn, is_past: bool) -> None:
    regenerate = page.graph_thread.branches.regenerate
    actions = {"Model and store calls": partial(inspect_calls, page, turn.steps)}
    if not is_past and turn.question.text:
        what = "input" if notes_of(turn.question).get("is_input") else "message"
        actions[f"Edit my {what}"] = partial(_edit, page, turn)
        actions["Regenerate"] = partial(go_back, page, regenerate, turn.question.id)
    if not is_past:
        actions["Fork to a new thread"] = partial(fork_through, page, turn.question)
    menu("Options", actions, f"turn menu {turn.start.id}", size="small")


@dialog("Edit and send again", width="medium")
def _edit(page: PageContext, turn: GraphTurn) -> None:
    question, edit = turn.question, page.graph_thread.branches.edit
    with st.form("edit input", border=False):
        if notes_of(question).get("is_input"):
            read = draw_graph_input(page, "edit input", json.loads(question.text))
        else:
            read = partial(str, st.text_area("Message", question.text))
        st.caption("This starts a new branch. The present one is kept, and so is the store.")
        submit("Send", lambda: edit(question.id or "", read()), page.go)


def draw_ending(page: PageContext, record: ThreadRecord, turn: GraphTurn) -> None:
    """An interrupt, a breakpoint or a failure, and the ways to go on."""
    last, thread = turn.steps[-1], page.graph_thread
    if st.query_params.get("checkpoint"):
        draw_past(page, last)
    elif record.pending:
        st.caption(":shimmer[Another program is answering in this thread]")
    elif record.approval:
        draw_interrupts(page, record.approval)
    elif last.next:
        for call in thread.calls([last])[-1:]:
            if call.error == STOPPED and (words := call.result["content"]):
                with reply_box():
                    st.markdown(reply_markdown(as_text(words)), anchors=False)
                    st.caption(":orange[Stopped. These words are not in the state.]")
        if record.problem:
            st.warning(plain(record.problem), icon=":material/warning:")
        with row(gap="xsmall"):
            button("Retry" if record.problem else "Continue", thread.retry, type="primary")
            button("Next step", partial(thread.branches.resume, last.id, one_step=True))
            st.markdown(f"Paused before **{plain(last.next)}**")
    elif record.problem:
        st.warning(plain(record.problem), icon=":material/warning:")


def draw_welcome(page: PageContext) -> None:
    adapter = page.graph_thread.adapter
    st.header(plain(adapter.source.name), anchor=False)
    start = "Send it a message" if adapter.is_chat else "Fill in its input"
    st.markdown(f"{start}, and watch it run. Save one of its files, and it is loaded again.")


def draw_load_problem(page: PageContext) -> None:
    if problem := (adapter := page.graph_thread.adapter).problem:
        cause, hint, command = problem.partition(" Install it with: ")
        st.error(plain(cause + hint), icon=":material/error:")
        if command:
            st.code(command, None, wrap_lines=True)
        with row():
            button("Try again", adapter.reload, True)
            now = "The last good graph is still in use. " if adapter.is_loaded else ""
            st.caption(f"{now}Saving one of its files loads it again.")
