"""The stored turns of the open thread, and what can be done about the last one."""

from collections.abc import Sequence

import streamlit as st
from langchain_core.messages import BaseMessage
from threadglass.agent.messages.chat import replies_in, split_turns
from threadglass.agent.messages.notes import fold_of
from threadglass.agent.prompts.window import usage_of
from threadglass.agent.threads.catalogue.threads import ThreadRecord
from threadglass.agent.threads.read_state import Transcript

from threadglass import DamageError, NotFoundError, Run

from ..common.markdown import plain
from ..common.page_context import PageContext, attempt
from ..messages.approval_form import draw_approval
from ..messages.memory_notes import Learned, draw_recalled
from ..messages.stored import draw_byline, draw_question, draw_reply, reply_box
from ..timeline.time_travel import draw_left_behind, draw_past, draw_recovery
from .memory_source import draw_source
from .turn_menu import draw_switcher, draw_turn_menu

TURNS_SHOWN = 6


def draw_stored(page: PageContext, at: str | None, runs: Sequence[Run]) -> Transcript | None:
    """The chat up to the checkpoint `at`, unless the address asks for an earlier part of it."""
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
        st.button(
            f"Show earlier messages ({transcript.earlier:,})",
            key="earlier",
            type="tertiary",
            icon=":material/expand_less:",
            on_click=st.session_state.update,
            args=({page.key("turns"): _turns_shown(page) * 3},),
        )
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
            with st.container(horizontal=True, vertical_alignment="center"):
                if question.id in alternatives:
                    draw_switcher(page, question, alternatives[question.id])
                if replies:
                    draw_byline(replies[-1])
                else:
                    st.caption("This message got no reply.", width="content")
                draw_turn_menu(page, turn, past)


def _draw_finished_rounds(turn: Sequence[BaseMessage]) -> None:
    """Of a turn that goes on below. The rest of it is drawn live."""
    slot = st.empty()  # clears the reply that this run replaces
    if ends := [position for position, message in enumerate(turn, 1) if message.type == "tool"]:
        with slot, reply_box():
            draw_reply(turn[: ends[-1]])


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
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        st.button(
            label,
            icon=":material/refresh:",
            type="primary" if last.next else "tertiary",
            on_click=attempt,
            args=(page.thread.retry,),
        )
        _draw_meter(transcript.messages)


def _draw_meter(messages: Sequence[BaseMessage]) -> None:
    if usage := usage_of(messages):
        used, window = usage
        st.progress(
            min(used / window, 1), f":small[Context: {used:,} of {window:,} tokens]", width=220
        )
