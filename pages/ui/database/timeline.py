"""The checkpoints of a thread in an opened database, and the drawer that shows one."""

from contextlib import suppress
from functools import lru_cache

import streamlit as st

from threadglass import CheckpointRow, DamageError, Database, TurnRow
from threadglass.agent.checkpoints.history import History
from threadglass.agent.messages.values import plain_value
from threadglass.agent.threads.catalogue.id_internals import time_of

from ..common import confirm, dialog, draw_tabs, limit_of, local_time
from ..state.values import draw_diff, draw_fields, shortened
from ..state.writes import draw_writes
from ..timeline.branch_lanes import tree_picture
from ..timeline.panel import tree_row
from ..timeline.step_label import step_choice, step_heading, step_label
from .page import DatabasePage

STEPS_SHOWN = 10


def draw_checkpoints(page: DatabasePage, history: History) -> None:
    limit = limit_of(key := f"checkpoints {history.key}", STEPS_SHOWN)
    parents = dict(page.database.checkpoints(history.key, limit + 1))
    if not (ids := [*parents][:limit]):
        return
    # The lanes are drawn as for turns. The current branch is the newest checkpoint's.
    numbers = {id_: n for n, id_ in enumerate(dict.fromkeys([*ids, *parents.values()]))}
    rows = [TurnRow(numbers[id_], numbers[parents[id_]], 0, id_) for id_ in ids]
    current = [ids[0]]
    while (parent := parents.get(current[-1])) and parent not in current:
        current.append(parent)
    picture, width = tree_picture(rows, {numbers[id_] for id_ in current}, {})
    with st.container(horizontal=True, gap=None, wrap=False, key="tree"):
        st.image(picture, width=width, alt="The branches of this thread; the newest one is bold")
        with st.container(gap=None, key="rows-tree"):
            for id_ in ids:
                try:
                    step = _row(page.database, history.key, id_)
                    tree_row(step_label(step), f"checkpoint-{id_}", _show, page, history, step)
                except DamageError:
                    st.button(
                        "Cannot be read", key=f"checkpoint-{id_}", type="tertiary", disabled=True
                    )
            if len(parents) > limit:
                more = {key: limit * 3}
                tree_row("Show older checkpoints", "older", st.session_state.update, more)
            else:
                st.button(":gray[Start]", key="start", type="tertiary", disabled=True)


@lru_cache(maxsize=5000)
def _row(database: Database, thread: str, at: str) -> CheckpointRow:
    return database.history(thread).row(at)


@dialog("Checkpoint", width="medium", position="right")
def _show(page: DatabasePage, history: History, step: CheckpointRow) -> None:
    saved, address = history.get(step.id), {"thread": history.key, "checkpoint": step.id}
    values = history.values(saved)
    st.markdown(step_heading(step))
    confirm("Open the thread here", lambda: st.query_params.from_dict(address))

    def compare() -> None:
        names = {}
        for n, (id_, _) in enumerate(page.database.checkpoints(history.key)):
            names[id_] = f"An older one, saved {local_time(time_of(id_))} · {id_[-4:]}"
            with suppress(DamageError):  # only those in the timeline have been read
                if n < limit_of(f"checkpoints {history.key}", STEPS_SHOWN):
                    names[id_] = step_choice(_row(page.database, history.key, id_))
        names.pop(step.id, None)
        index = [*names].index(step.parent) if step.parent in names else None
        if other := st.selectbox("What changed since", names, index, format_func=names.__getitem__):
            earlier = history.get(other)
            st.caption(f"From step {earlier.step} to step {saved.step}.")
            draw_diff(history.values(earlier), values)

    raw = {"checkpoint_id": step.id, "parent_checkpoint_id": step.parent}
    panels = {
        "State": lambda: draw_fields(values) if values else st.caption("The state is empty."),
        "Writes": lambda: draw_writes(history, saved),
        "Compare": compare,
        "Details": lambda: st.json(
            shortened(plain_value(raw | {"metadata": saved.raw.metadata, "values": values})),
            expanded=2,
        ),
    }
    draw_tabs(panels, step.id)
