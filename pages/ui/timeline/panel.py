"""The thread as a tree of turns that open into steps. No state is loaded until one is chosen."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from threadglass import CheckpointRow, InputError, TurnRow

from ..common import PageContext, button, plain
from .branch_lanes import tree_picture
from .checkpoint_drawer import show_checkpoint
from .step_label import badges, step_label

TURNS_SHOWN = 10
MATCHES_SHOWN = 40


def draw_timeline(page: PageContext, *, running: bool) -> None:
    limit = st.session_state.get(page.key("timeline turns"), TURNS_SHOWN)
    turns, current = page.thread.timeline.turns(limit)
    if not turns:
        slot = st.empty()  # so that the caption goes as soon as a turn starts
        if not running:
            slot.caption("LangGraph saves a checkpoint after every step. They will appear here.")
        return
    query = st.text_input(
        "Filter checkpoints",
        key=page.key("filter"),
        type="search",
        placeholder="Filter: tag, node or name=value",
        label_visibility="collapsed",
        max_chars=200,
    )
    if query.strip():
        _draw_matches(page, query)
        return

    newest = next(turn.id for turn in turns if turn.id in current)
    # A new turn resets which one is open: the newest, or none if there are branches to show.
    made_at, chosen = st.session_state.get(page.key("open turn"), (None, None))
    opened = chosen if made_at == newest else newest if len(current) == len(turns) else None
    steps = {turn.id: page.thread.timeline.steps(turn) for turn in turns if turn.id == opened}
    tags = page.thread.timeline.tags([turn.id for turn in turns])

    picture, width = tree_picture(turns, current, {id_: len(rows) for id_, rows in steps.items()})
    with st.container(horizontal=True, gap=None, wrap=False, key="tree"):
        st.image(picture, width=width, alt="The branches of this thread; the current one is bold")
        with st.container(gap=None, key="rows-tree"):
            for turn in turns:
                names = [tag for step in tags if step.turn == turn.id for tag in tags[step]]
                choice = {page.key("open turn"): (newest, None if turn.id == opened else turn.id)}
                label = _turn_label(turn, turn.id in current, names)
                tree_row(label, f"turn {turn.id}", st.session_state.update, choice)
                for step in steps.get(turn.id, ()):
                    _step_row(page, step, tags.get(step, ()))
            listed = {turn.id for turn in turns}
            if any(turn.parent and turn.parent not in listed for turn in turns):
                more = {page.key("timeline turns"): limit * 3}
                tree_row("Show older turns", "older turns", st.session_state.update, more)
            else:
                st.button(":gray[Start]", key="start", type="tertiary", disabled=True)


def _draw_matches(page: PageContext, query: str) -> None:
    try:
        found = page.thread.timeline.search(query, MATCHES_SHOWN + 1)
    except InputError as error:
        st.caption(plain(str(error)))
        return
    if not found:
        st.caption("No checkpoint matches. Try bookmark, tools, or several with commas between.")
    tags = page.thread.timeline.tags([step.turn for step in found])
    with st.container(gap=None, key="rows-tree"):
        for step in found[:MATCHES_SHOWN]:
            _step_row(page, step, tags.get(step, ()))
    if len(found) > MATCHES_SHOWN:
        st.caption(f"These are the newest {MATCHES_SHOWN}. Add a condition to narrow them.")


def _turn_label(turn: TurnRow, is_current: bool, tags: Sequence[str]) -> str:
    question = f"{turn.number} · {plain(turn.question) or 'No message yet'}"
    outcome = "No reply" if turn.outcome.startswith("User: ") else plain(turn.outcome)
    heading = f"**{question}**" if is_current else f":gray[{question}]"
    return f"{heading}  \n{badges(tags)}:small[:gray[{outcome or '…'}]]"


def _step_row(page: PageContext, step: CheckpointRow, tags: Sequence[str]) -> None:
    tree_row(step_label(step, tags), f"step-{step.id}", show_checkpoint, page, step)


def tree_row(label: str, key: str, *call: Any) -> None:
    button(label, *call, key=key, type="tertiary", width="stretch", wrap=True)
