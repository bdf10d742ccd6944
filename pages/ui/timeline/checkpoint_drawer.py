"""One checkpoint, in a drawer: what it holds, and the ways to go on from it."""

import streamlit as st

from threadglass import CheckpointRow
from threadglass.agent.threads.time_travel.timeline import BOOKMARK

from ..common import PageContext, attempt_in_dialog, button, confirm, dialog, plain, row
from .checkpoint_tabs import draw_comparison, draw_details, draw_memory, draw_state
from .time_travel import fork_form, go_back

NAMES = {"input": "input received", "fork": "branch point", "update": "state edited"}


def node_name(step: CheckpointRow) -> str:
    return NAMES.get(step.node, step.node)


@dialog("Checkpoint", width="medium", position="right")
def show_checkpoint(page: PageContext, step: CheckpointRow) -> None:
    thread, snapshot = page.thread, page.thread.state(step.id)
    following = plain(step.next) if step.next else "nothing, the turn is over"
    st.markdown(f"**Step {step.step}** · {plain(node_name(step))} · next: {following}")
    st.graphviz_chart(_diagram(page, step), alt=f"The graph, with the node {step.node} marked")

    with row(gap="xsmall"):
        confirm("Open the chat here", lambda: page.go(checkpoint=step.id))
        if step.next and st.button("Continue from here"):
            attempt_in_dialog(lambda: go_back(page, thread.branches.resume, step.id))
        with st.popover("Fork"):
            fork_form(page, step.id)
        marked = BOOKMARK in thread.timeline.tags_of(step.id)
        label, icon = ("Bookmarked", "bookmark_added") if marked else ("Bookmark", "bookmark")
        button(label, thread.timeline.bookmark, step.id, not marked, icon=f":material/{icon}:")

    panels = {
        "State": draw_state,
        "Compare": draw_comparison,
        "Memory": draw_memory,
        "Details": draw_details,
    }
    tabs = st.tabs(list(panels), on_change="rerun", key=f"tabs {step.id}")
    for tab, draw in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab:
                draw(page, snapshot)


def _diagram(page: PageContext, step: CheckpointRow) -> str:
    """From the compiled graph itself. Filled: made this checkpoint. Outlined: runs next."""
    graph, grey = page.workspace.graph.get_graph(), "#7b8a8c"
    ink = "#e4eeed" if st.context.theme.type == "dark" else "#17282b"
    lines = [
        'rankdir=LR; bgcolor="transparent"; ranksep=0.3; nodesep=0.2',
        'node [shape=box, style=rounded, height=0.3, fontname="sans-serif", fontsize=12]',
        f'node [color="{grey}", fontcolor="{ink}"]',
        f'edge [color="{grey}", arrowsize=0.6]',
    ]
    for name in graph.nodes:
        look = 'color="#1a949b", penwidth=2.5' if name == (step.next or "__end__") else ""
        if name == step.node:
            look = 'style="rounded,filled", fillcolor="#0b6e75", fontcolor="white"'
        lines.append(f'"{name}" [{look}]')
    for edge in graph.edges:
        style = "dashed" if edge.conditional else "solid"
        lines.append(f'"{edge.source}" -> "{edge.target}" [style={style}]')
    return "digraph {\n" + "\n".join(lines) + "\n}"
