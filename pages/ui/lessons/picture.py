"""A picture of a lesson's threads, checkpoints and namespaces, with what is new in colour."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

import streamlit as st

from threadglass.agent.lessons.attempt import Result
from threadglass.agent.lessons.contents import Item, Saved
from threadglass.agent.text.preview import preview

from ..timeline.diagram import DARK_TEAL, GREY, TEAL, ink

MAX_THREADS, MAX_CHECKPOINTS, MAX_NAMESPACES, MAX_ITEMS = 4, 15, 4, 4


def draw_picture(result: Result) -> None:
    saved, stored = result.picture or ([], [])
    checkpoints, items = [Saved(*each) for each in saved], [Item(*each) for each in stored]
    if not (checkpoints or items):
        st.caption("There is no checkpoint, and nothing in a store.")
        return
    shows_threads = any(each.is_new for each in checkpoints) or not items
    lines = [
        'rankdir=LR; bgcolor="transparent"; ranksep=0.12; nodesep=0.08; pad=0.03',
        f'graph [fontname="sans-serif", fontsize=14, fontcolor="{ink()}", color="{GREY}"]',
        "graph [style=rounded, labeljust=l]",
        f'node [fontname="sans-serif", fontsize=13, fontcolor="{ink()}", color="{GREY}"]',
        f'edge [color="{GREY}", arrowsize=0.4]',
    ]
    parts = [_threads(checkpoints)] * shows_threads + [_namespaces(items)] * bool(items)
    for number, part in enumerate(parts):
        source = "digraph {\n" + "\n".join([*lines, *part]) + "\n}"
        # With a new key it is drawn anew. Streamlit would patch the old picture, and garble it.
        with st.container(key=f"picture-{number}-{hash(source)}"):
            st.graphviz_chart(source, alt="Threads and namespaces, with what is new in colour")
    dots = "Each dot is a checkpoint. " if shows_threads else ""
    if (hidden := len({each.thread for each in checkpoints}) - MAX_THREADS) > 0 and shows_threads:
        dots += f"Older threads that are left out: {hidden}. "
    has_news = result.checkpoints or result.store
    st.caption(
        dots + ("What this step wrote is in colour." if has_news else "Nothing was written.")
    )


def _threads(checkpoints: list[Saved]) -> Iterator[str]:
    """The latest threads. Graphviz stacks them from the bottom."""
    names = [*dict.fromkeys(each.thread for each in reversed(checkpoints))][:MAX_THREADS]
    number = {each.id: n for n, each in enumerate(checkpoints)}
    shown = {
        name: [c for c in checkpoints if c.thread == name][-MAX_CHECKPOINTS:] for name in names
    }
    depth: dict[str | None, int] = {}
    for each in (each for own in shown.values() for each in own):
        depth[each.id] = depth.get(each.parent, 0) + 1
    for place, (name, own) in enumerate(shown.items()):
        parents, ids = {each.parent for each in own}, {each.id for each in own}
        yield f"subgraph cluster_{place} {{ label=<thread <b>{_text(name, 40)}</b>>"
        for each in own:
            fill = TEAL if each.is_new else "transparent"
            node = f"c{number[each.id]}"
            yield f'{node} [shape=circle, label="", width=0.15, style=filled, fillcolor="{fill}"]'
            if each.parent in ids:
                yield f"c{number[each.parent or '']} -> {node}"
            if each.id not in parents and each.state:
                text = "".join(f'{_text(line, 44)}<br align="left"/>' for line in each.state[:3])
                # All labels are in one column, or a wide one would push the dots apart.
                gap = max(depth.values()) - depth[each.id] + 1
                yield f"{node}s [shape=plain, label=<{text}>]"
                yield f"{node} -> {node}s [style=dotted, arrowhead=none, minlen={gap}]"
        yield "}"


def _namespaces(items: list[Item]) -> Iterator[str]:
    rows = []
    ordered = sorted(items, key=lambda item: (item.namespace, not item.change))
    for namespace, group in [(k, [*g]) for k, g in groupby(ordered, lambda item: item.namespace)][
        :MAX_NAMESPACES
    ]:
        rows.append(f'<tr><td align="left">namespace <b>{_text(namespace, 40)}</b></td></tr>')
        for item in group[:MAX_ITEMS]:
            text = _text(f"{item.key}: {item.value}", 52)
            text = f"<s>{text}</s>" if item.change == "removed" else text
            fill = f' bgcolor="{DARK_TEAL}"' if item.change else ""
            text = f'<font color="white">{text}</font>' if item.change else text
            rows.append(f'<tr><td align="left"{fill}>{text}</td></tr>')
        if more := len(group[MAX_ITEMS:]):
            rows.append(f'<tr><td align="left">and {more} more</td></tr>')
    table = (
        f'<table border="1" cellborder="0" cellpadding="2" style="rounded">{"".join(rows)}</table>'
    )
    yield f"store [shape=plain, label=<{table}>]"


def _text(text: str, length: int) -> str:
    return escape(preview(text, length) or " ").replace("\\", "&#92;&#92;")
