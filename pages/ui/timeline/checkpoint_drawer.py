"""One checkpoint, in a drawer: what it holds, and the ways to go on from it."""

from functools import partial

import streamlit as st
from langgraph.graph import END

from threadglass import CheckpointRow
from threadglass.agent.threads.catalogue.checkpoint_row import nodes_in
from threadglass.agent.threads.time_travel.timeline import BOOKMARK

from ..common import PageContext, attempt_in_dialog, button, confirm, dialog, draw_tabs, row
from ..graph.checkpoint_tabs import GRAPH_TABS
from .checkpoint_tabs import draw_comparison, draw_details, draw_memory, draw_state
from .diagram import draw_diagram
from .step_label import step_heading
from .time_travel import fork_form, go_back


@dialog("Checkpoint", width="medium", position="right")
def show_checkpoint(page: PageContext, step: CheckpointRow) -> None:
    thread, snapshot = page.thread, page.thread.state(step.id)
    st.markdown(step_heading(step))
    # Filled: made this checkpoint. Outlined: runs next.
    made, following = nodes_in(step.node), nodes_in(step.next) or [END]
    with st.container(key="drawer-diagram", horizontal_alignment="center"):
        draw_diagram(page.workspace.graph, letters=75, filled=made, outlined=following)

    with row(gap="xsmall"):
        confirm("Open the chat here", lambda: page.go(checkpoint=step.id))
        if step.next and st.button("Continue from here"):
            attempt_in_dialog(lambda: go_back(page, thread.branches.resume, step.id))
        with st.popover("Fork"):
            fork_form(page, step.id)
        marked = BOOKMARK in thread.timeline.tags_of(step.id)
        label, icon = ("Bookmarked", "bookmark_added") if marked else ("Bookmark", "bookmark")
        button(label, thread.timeline.bookmark, step.id, not marked, icon=f":material/{icon}:")

    ours = {"State": draw_state, "Compare": draw_comparison, "Memory": draw_memory}
    panels = (GRAPH_TABS if page.graph else ours) | {"Details": draw_details}
    draw_tabs({name: partial(draw, page, snapshot) for name, draw in panels.items()}, step.id)
