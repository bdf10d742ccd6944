"""The stored turns of the open thread, and what can be done about the last one."""

from collections.abc import Sequence

import streamlit as st
from langchain_core.messages import BaseMessage
from streamlit.delta_generator import DeltaGenerator

from agent.errors import DamageError, NotFoundError
from agent.state import fold_of, replies_in, split_turns
from agent.threads.catalogue import ThreadRecord
from agent.threads.history import Transcript
from agent.threads.run import Run
from agent.window import usage_of

from .approval import draw_approval
from .going_back import draw_left_behind, draw_past, draw_recovery
from .memory_notes import Learned, draw_recalled
from .messages import draw_byline, draw_question, draw_reply, reply_box
from .session import Visit, attempt
from .source import draw_source
from .text import plain
from .turn_menu import draw_switcher, draw_turn_menu

TURNS_SHOWN = 6


def draw_stored(
    visit: Visit,
    record: ThreadRecord | None,
    at: str | None,
    runs: Sequence[Run],
    ending: DeltaGenerator,
) -> None:
    """The chat up to the checkpoint `at`, unless the address asks for an earlier part of it."""
    if source := st.query_params.get("message"):
        draw_source(visit, source)
        return
    past = st.query_params.get("checkpoint") or None
    if not (past or at):
        return
    try:
        transcript = visit.thread.transcript(_turns_shown(visit), at=past or at)
        is_rerun = bool(runs and runs[0].question is None and not past)
        _draw_turns(visit, transcript, past, being_answered=is_rerun)
    except DamageError as error:
        draw_recovery(visit, error)
        return
    except NotFoundError as error:
        st.error(f"{plain(str(error))} Nothing can be sent from here.")
        st.button("Back to the present", type="primary", on_click=visit.go)
        return
    if past and transcript.checkpoint:
        with ending.container():
            draw_past(visit, transcript.checkpoint)
    elif record and not runs:
        with ending.container():
            if record.left_branch:
                draw_left_behind(visit)
            _draw_ending(visit, record, transcript)


def _turns_shown(visit: Visit) -> int:
    return int(st.session_state.get(visit.key("turns"), TURNS_SHOWN))


def _draw_turns(
    visit: Visit, transcript: Transcript, past: str | None, *, being_answered: bool
) -> None:
    """`past` is the checkpoint being looked at, if this is not the present."""
    turns = split_turns(transcript.messages)
    learned = Learned(visit, [turn[0].id or "" for turn in turns])
    alternatives = {}
    if transcript.checkpoint and not past:
        alternatives = visit.thread.branches.alternatives(len(turns), at=transcript.checkpoint.id)
    if transcript.damage:
        st.warning(
            f"{plain(transcript.damage)} Earlier messages cannot be shown. "
            "Export saves what remains."
        )
    elif transcript.earlier:
        st.button(
            f"Show earlier messages ({transcript.earlier:,})",
            key="earlier",
            type="tertiary",
            icon=":material/expand_less:",
            on_click=st.session_state.update,
            args=({visit.key("turns"): _turns_shown(visit) * 3},),
        )
    position, summary = transcript.earlier, transcript.summary
    for turn in turns:
        # Above the first turn that the model still reads, or at the top if that is further up.
        if summary and position == max(fold_of(summary)["count"], transcript.earlier):
            _draw_fold(summary)
        position += len(turn)
        draw_question(turn[0])
        question, replies = turn[0], replies_in(turn)
        if not replies and turn is turns[-1] and being_answered:
            st.empty()  # clears the reply that this run replaces
            continue
        with reply_box() if replies else st.container():
            if replies:
                draw_reply(turn)
                draw_recalled(visit, replies[-1])
                learned.draw(question.id or "")
            with st.container(horizontal=True, vertical_alignment="center"):
                if question.id in alternatives:
                    draw_switcher(visit, question, alternatives[question.id])
                if replies:
                    draw_byline(replies[-1])
                else:
                    st.caption("This message got no reply.", width="content")
                draw_turn_menu(visit, turn, past)


def _draw_fold(summary: BaseMessage) -> None:
    fold = fold_of(summary)
    dropped = fold["count"] - fold["covers"]
    parts = [f"reads a summary of {fold['covers']:,} older messages"] if fold["covers"] else []
    parts += [f"no longer sees {dropped:,} older messages"] if dropped else []
    with st.expander(
        f"The model {' and '.join(parts)}", type="compact", icon=":material/compress:"
    ):
        st.caption("The window was full. The whole chat is still stored, and you can read it here.")
        if fold["problem"]:
            st.caption(
                f":orange[Summarising failed, so they were left out.] {plain(fold['problem'])}"
            )
        if summary.text:
            st.text(summary.text)


def _draw_ending(visit: Visit, record: ThreadRecord, transcript: Transcript) -> None:
    """Retry or Resume, and how full the window is."""
    last = transcript.checkpoint
    if record.pending or last is None:
        st.caption(":shimmer[Another program is answering in this thread]")
        return
    if record.approval:
        draw_approval(visit, record.approval)
        return
    label = "Retry"
    if last.next and record.problem:
        st.warning(plain(record.problem), icon=":material/warning:")
    elif last.next:
        label = "Resume"
        st.info(
            f"This turn is unfinished. It can go on from its last checkpoint, step {last.step}."
        )
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        st.button(
            label,
            icon=":material/refresh:",
            type="primary" if last.next else "tertiary",
            on_click=attempt,
            args=(visit.thread.retry,),
        )
        _draw_meter(transcript.messages)


def _draw_meter(messages: Sequence[BaseMessage]) -> None:
    if usage := usage_of(messages):
        used, window = usage
        st.progress(
            min(used / window, 1), f":small[Context: {used:,} of {window:,} tokens]", width=220
        )
