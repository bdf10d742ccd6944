"""What each node wrote in one step. A subgraph opens into its own steps."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from langgraph.graph import START

from threadglass.agent.checkpoints.history import History, SavedCheckpoint, Task

from ..common import draw_tabs, limit_of, plain, show_more
from ..timeline.step_label import node_name
from .values import draw_diff, draw_fields, draw_value

TASKS_SHOWN = 20
STEPS_LISTED = 100


def draw_writes(history: History, saved: SavedCheckpoint) -> None:
    parent = history.parent_of(saved)
    tasks = history.tasks(parent, saved) if parent and saved.source == "loop" else []
    _draw_tasks(history, tasks, saved.id)
    if saved.source == "input":
        st.markdown("**The input**")
        draw_value(saved.raw.checkpoint["channel_values"].get(START))
    elif parent is None:
        st.caption(
            "The checkpoint before this one is not kept, and its nodes' writes went with it."
        )
    elif not tasks:  # an edit, or an app that does not keep its nodes' writes
        st.caption("What changed in this step:")
        draw_diff(history.values(parent), history.values(saved))
    begun = history.tasks(saved)
    if any(task.error or task.interrupts for task in begun):
        st.markdown("**The next step has begun**")
        _draw_tasks(history, begun, f"after {saved.id}")


def _draw_tasks(history: History, tasks: Sequence[Task], key: str) -> None:
    limit = limit_of(f"tasks {key}", TASKS_SHOWN)
    for task in tasks[:limit]:
        with st.container(border=True, gap="xsmall"):
            wrote = "wrote" if task.writes else ":gray[wrote nothing]"
            st.markdown(f"**{plain(task.node)}** {wrote}")
            draw_fields(task.writes)
            if task.error:
                st.error(plain(task.error))
            for value in task.interrupts:
                st.markdown(":orange-badge[interrupt]")
                draw_value(value)
            for subgraph in task.subgraphs:
                look: dict[str, Any] = {"icon": ":material/account_tree:", "on_change": "rerun"}
                panel = st.expander("Its subgraph's steps", key=f"steps {key} {subgraph}", **look)
                if panel.open:
                    with panel:
                        _draw_subgraph(history, subgraph, f"{key} {subgraph}")
    if len(tasks) > limit:
        show_more(f"tasks {key}", limit, f"Show more of the {len(tasks):,} tasks")


def _draw_subgraph(history: History, subgraph: str, key: str) -> None:
    steps = {step.id: step for step in history.steps(subgraph, STEPS_LISTED)}

    def name(id_: str) -> str:
        made_by = history.made_by(steps[id_], steps.get(steps[id_].parent or ""))
        return f"Step {steps[id_].step} · {node_name(made_by)}"

    chosen = steps[st.radio("Newest first", steps, format_func=name, key=f"step {key}")]
    panels = {
        "Writes": lambda: draw_writes(history, chosen),
        "State": lambda: draw_fields(history.values(chosen)),
    }
    draw_tabs(panels, key)
