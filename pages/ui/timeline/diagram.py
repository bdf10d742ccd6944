"""The graph's diagram, from the compiled graph itself."""

from collections.abc import Collection
from zlib import crc32

import streamlit as st
from langgraph.graph import END, START

from threadglass.agent.text.preview import preview
from threadglass.agent.threads.graph_picture import MAX_NODES, Shape, layers_of, shape_of
from threadglass.agent.threads.langgraph_internals import Compiled

GREY, TEAL, DARK_TEAL = "#7b8a8c", "#1a949b", "#0b6e75"


def draw_diagram(
    graph: Compiled, *, letters: int, filled: Collection[str] = (), outlined: Collection[str] = ()
) -> None:
    """It runs from left to right if no path is longer than `letters`, and else downwards."""
    shape = shape_of(graph)
    if len(shape.nodes) > MAX_NODES:
        st.caption(f"With more than {MAX_NODES} nodes, the graph is too large to draw.")
        return
    direction = "LR" if _length(shape) <= letters else "TB"
    lines = [
        f'rankdir={direction}; bgcolor="transparent"; ranksep=0.22; nodesep=0.18',
        'node [shape=box, style=rounded, height=0.38, width=0, margin="0.1,0.02"]',
        f'node [fontname="sans-serif", fontsize=17, color="{GREY}", fontcolor="{ink()}"]',
        f'edge [color="{GREY}", arrowsize=0.6]',
    ]
    # A node goes by a checksum, so its name is never more than a label. A position would not do:
    # if the browser does patch an old picture, it would turn the end's dot into another node.
    ids = {name: crc32(name.encode()) for name in shape.nodes}
    for number, name in enumerate(shape.nodes):
        label = preview(name, 28).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        look = [f'class="node-{number}", label="{label}"']
        if name in (START, END):
            dot = f'shape=point, style=filled, width=0.13, height=0.13, fillcolor="{GREY}"'
            look += [dot, f"peripheries={1 + (name == END)}"]
        look += [f'color="{TEAL}", penwidth=2.5'] if name in outlined else []
        if name in filled:
            look += [f'style="rounded,filled", fillcolor="{DARK_TEAL}", fontcolor="white"']
        lines.append(f"{ids[name]} [{', '.join(look)}]")
    for source, target, is_conditional in shape.edges:
        style = "dashed" if is_conditional else "solid"
        lines.append(f"{ids[source]} -> {ids[target]} [style={style}]")
    about = f"The graph, with {', '.join(filled)} marked" if filled else "The graph"
    source = "digraph {\n" + "\n".join(lines) + "\n}"
    # With a new key it is drawn anew. Streamlit would patch the old picture, and garble it.
    with st.container(key=f"drawing-{letters}-{hash(source)}", horizontal_alignment="center"):
        st.graphviz_chart(source, alt=about)


def ink() -> str:
    return "#e4eeed" if st.context.theme.type == "dark" else "#17282b"


def lighting(graph: Compiled, nodes: Collection[str]) -> str:
    """CSS that lights these nodes in the timeline's diagram, without drawing it again."""
    numbers = [n for n, name in enumerate(shape_of(graph).nodes) if name in nodes]
    return "".join(
        f".st-key-diagram .node-{n} path {{ fill: {DARK_TEAL}; stroke: {TEAL}; stroke-width: 3 }}"
        f".st-key-diagram .node-{n} text {{ fill: white }}"
        for n in numbers
    )


def _length(shape: Shape) -> int:
    """In letters: the widest name at each distance from the start, with room for the arrows."""
    return sum(max(map(len, layer)) + 4 for layer in layers_of(shape))
