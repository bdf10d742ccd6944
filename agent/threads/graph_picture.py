"""A graph's nodes and edges, and a picture of them that needs no network or other program."""

from functools import lru_cache
from html import escape
from typing import NamedTuple

from langgraph.graph import END, START

from ..text.preview import preview
from .langgraph_internals import Compiled

MAX_NODES = 80
COLUMN, ROW, WIDTH, HEIGHT = 170, 64, 124, 30  # pixels


class Shape(NamedTuple):
    nodes: list[str]
    edges: list[tuple[str, str, bool]]  # True for a conditional one


@lru_cache(maxsize=32)
def shape_of(graph: Compiled) -> Shape:
    try:
        drawn = graph.get_graph()
    except Exception:  # it tries the graph's reducers on empty values, which they may refuse
        return Shape([*graph.nodes], [])
    return Shape([*drawn.nodes], [(e.source, e.target, e.conditional) for e in drawn.edges])


def layers_of(shape: Shape) -> list[list[str]]:
    """The nodes at each distance from the start, without the start and the end."""
    seen, layers = {START, END}, [[START]]
    while layer := {to for source, to, _ in shape.edges if source in layers[-1]} - seen:
        seen |= layer
        layers.append(sorted(layer))
    return layers[1:]


def graph_svg(graph: Compiled) -> str:
    """From left to right. Empty for a graph that is too large."""
    if len((shape := shape_of(graph)).nodes) > MAX_NODES:
        return ""
    layers = [[START], *layers_of(shape)]
    others = [n for n in shape.nodes if n != END and not any(n in layer for layer in layers)]
    layers += filter(None, (others, [END] * (END in shape.nodes)))
    place = {
        name: (10 + column * COLUMN, 50 + row * ROW)
        for column, layer in enumerate(layers)
        for row, name in enumerate(layer)
    }
    parts = []
    for source, target, is_conditional in shape.edges:
        (x1, y1), (x2, y2), half = place[source], place[target], WIDTH // 2
        path = f"M{x1 + WIDTH} {y1 + HEIGHT // 2}L{x2} {y2 + HEIGHT // 2}"
        if x1 == x2 and y1 != y2:
            path = f"M{x1 + half} {y1 + HEIGHT * (y1 < y2)}V{y2 + HEIGHT * (y1 > y2)}"
        elif x2 - x1 != COLUMN:  # over the nodes in between, or back under them
            side, bend = (0, -55) if x2 > x1 else (HEIGHT, 40)
            start, end = (x1 + half + 15, y1 + side), (x2 + half - 15, y2 + side)
            turns = f"{start[0]} {start[1] + bend} {end[0]} {end[1] + bend}"
            path = f"M{start[0]} {start[1]}C{turns} {end[0]} {end[1]}"
        dashes = ' stroke-dasharray="5 4"' * is_conditional
        parts.append(f'<path d="{path}" marker-end="url(#threadglass-arrow)"{dashes}/>')
    for name, (x, y) in place.items():
        parts.append(
            f'<rect x="{x}" y="{y}" width="{WIDTH}" height="{HEIGHT}" rx="8"/>'
            f'<text x="{x + WIDTH // 2}" y="{y + 20}" text-anchor="middle" stroke="none" '
            f'fill="currentColor">{escape(preview(name, 16))}</text>'
        )
    size = f"{len(layers) * COLUMN - 26} {max(map(len, layers)) * ROW + 56}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" fill="none" '
        f'stroke="#1a949b" font-size="14" style="max-width:{size.split()[0]}px">'
        '<marker id="threadglass-arrow" markerWidth="8" markerHeight="8" refX="8" refY="4" '
        f'orient="auto"><path d="M0 0L8 4L0 8z" fill="#1a949b"/></marker>{"".join(parts)}</svg>'
    )
