"""The stored turns of the open thread, and what can be done about the last one."""

from collections.abc import Sequence

import streamlit as st
from langchain_core.messages import BaseMessage

from threadglass import DamageError, NotFoundError, ThreadRecord, Transcript
from threadglass.agent.messages.chat import replies_in, split_turns
from threadglass.agent.messages.notes import fold_of
from threadglass.agent.prompts.window import usage_of

from ..common import PageContext, button, plain, row
from ..messages.approval_form import draw_approval
from ..messages.memory_notes import Learned, draw_recalled
from ..messages.stored import draw_byline, draw_copy_button, draw_question, draw_reply, reply_box
from ..timeline.time_travel import draw_left_behind, draw_past, draw_recovery
from .memory_source import draw_source
from .thread_view import ThreadView
from .turn_menu import draw_switcher, draw_turn_menu

TURNS_SHOWN = 6


def draw_stored(page: PageContext, chat: ThreadView) -> Transcript | None:
    """The current branch, unless the address asks for an earlier checkpoint or one message."""
    at, runs = chat.stored_up_to, chat.runs
    past = st.query_params.get("checkpoint") or None
    try:
        if source := st.query_params.get("message"):
            draw_source(page, source)
        elif past or at:
            transcript = page.thread.transcript(_turns_shown(page), at=past or at)
            is_rerun = bool(runs and runs[0].question is None and not past)
            _draw_turns(page, transcript, past, being_answered=is_rerun)
            return transcript
    except DamageError as error:
        draw_recovery(page, error)
    except NotFoundError as error:
        st.error(f"{plain(str(error))} Nothing can be sent from here.")
        st.button("Back to the present", type="primary", on_click=page.go)
    return None


def _turns_shown(page: PageContext) -> int:
    return int(st.session_state.get(page.key("turns"), TURNS_SHOWN))


def _draw_turns(
    page: PageContext, transcript: Transcript, past: str | None, *, being_answered: bool
) -> None:
    """`past` is the checkpoint being looked at, if this is not the present."""
    turns = split_turns(transcript.messages)
    learned = Learned(page, [turn[0].id or "" for turn in turns])
    alternatives = {}
    if transcript.checkpoint and not past:
        alternatives = page.thread.branches.alternatives(len(turns), at=transcript.checkpoint.id)
    if transcript.damage:
        st.warning(
            f"{plain(transcript.damage)} Earlier messages cannot be shown. "
            "Export saves what remains."
        )
    elif transcript.earlier:
        label = f"Show earlier messages ({transcript.earlier:,})"
        more, icon = {page.key("turns"): _turns_shown(page) * 3}, ":material/expand_less:"
        button(label, st.session_state.update, more, key="earlier", type="tertiary", icon=icon)
    position, summary = transcript.earlier, transcript.summary
    for turn in turns:
        # Above the first turn that the model still reads, or at the top if that is further up.
        if summary and position == max(fold_of(summary)["count"], transcript.earlier):
            _draw_fold(summary)
        position += len(turn)
        draw_question(turn[0])
        question, replies = turn[0], replies_in(turn)
        if turn is turns[-1] and being_answered:
            _draw_finished_rounds(turn)
            continue
        with reply_box() if replies else st.container():
            if replies:
                draw_reply(turn)
                draw_recalled(page, replies[-1])
                learned.draw(question.id or "")
            with row():
                if question.id in alternatives:
                    draw_switcher(page, question, alternatives[question.id])
                if replies:
                    draw_byline(replies[-1])
                else:
                    st.caption("This message got no reply.", width="content")
                draw_copy_button(turn)
                draw_turn_menu(page, turn, past)


def _draw_finished_rounds(turn: Sequence[BaseMessage]) -> None:
    """The tool calls that a resumed turn had finished. The rest of it is streamed."""
    slot = st.empty()  # clears the reply that this run replaces
    if ends := [position for position, message in enumerate(turn, 1) if message.type == "tool"]:
        with slot, reply_box():
            draw_reply(turn[: ends[-1]])


def _draw_fold(summary: BaseMessage) -> None:
    fold = fold_of(summary)
    dropped = fold["count"] - fold["covers"]
    parts = [f"reads a summary of {fold['covers']:,} older messages"] if fold["covers"] else []
    parts += [f"no longer sees {dropped:,} older messages"] if dropped else []
    label = f"The model {' and '.join(parts)}"
    with st.expander(label, type="compact", icon=":material/compress:"):
        st.caption("The window was full. The whole chat is still stored, and you can read it here.")
        if problem := fold["problem"]:
            st.caption(f":orange[Summarising failed, so they were left out.] {plain(problem)}")
        if summary.text:
            st.text(summary.text)


def draw_ending(page: PageContext, record: ThreadRecord, transcript: Transcript) -> None:
    """Retry or Resume, and how full the window is."""
    last = transcript.checkpoint
    if last and st.query_params.get("checkpoint"):
        draw_past(page, last)
        return
    if record.left_branch:
        draw_left_behind(page)
    if record.pending or last is None:
        st.caption(":shimmer[Another program is answering in this thread]")
        return
    if record.approval:
        draw_approval(page, record.approval)
        return
    label = "Retry"
    if last.next and record.problem:
        st.warning(plain(record.problem), icon=":material/warning:")
    elif last.next:
        label = "Resume"
        st.info(
            f"This turn is unfinished. It can go on from its last checkpoint, step {last.step}."
        )
    with row(horizontal_alignment="distribute"):
        kind = "primary" if last.next else "tertiary"
        button(label, page.thread.retry, icon=":material/refresh:", type=kind)
        _draw_meter(transcript.messages)


def _draw_meter(messages: Sequence[BaseMessage]) -> None:
    if usage := usage_of(messages):
        used, window = usage
        label = f":small[Context: {used:,} of {window:,} tokens]"
        st.progress(min(used / window, 1), label, width=220)
