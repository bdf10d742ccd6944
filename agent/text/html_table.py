"""A table for a notebook. Whatever is in a cell stays text."""

from collections.abc import Iterable, Sequence
from html import escape

MAX_CELL_LENGTH = 1000


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        style = "text-align:left;vertical-align:top;white-space:pre-wrap"
        return f"<tr>{''.join(f'<{tag} style={style!r}>{_text(c)}</{tag}>' for c in cells)}</tr>"

    body = "".join(line("td", cells) for cells in rows)
    # These classes keep MathJax from reading two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{_text(caption)}</p>'
        f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table></div>"
    )


def _text(value: object) -> str:
    text = str(value)
    return escape(text[:MAX_CELL_LENGTH] + "…" * (len(text) > MAX_CELL_LENGTH))
