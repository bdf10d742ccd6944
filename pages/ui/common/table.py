"""A small table as real text. A dataframe would load pandas, and draw on a canvas."""

from collections.abc import Iterable, Sequence

import streamlit as st

from threadglass.agent.text.preview import preview

from .markdown import plain


def draw_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, words: int = 1, name: str = ""
) -> None:
    """The first `words` columns are text, and the others figures. `name` tells two apart."""
    sides = [":--" if column < words else "--:" for column in range(len(header))]
    lines = [header, sides, *([*map(_cell, cells)] for cells in rows)]
    with st.container(key=f"table-{header[0]}-{len(header)}-{name}"):
        st.markdown("\n".join(f"|{'|'.join(line)}|" for line in lines))


def _cell(value: object) -> str:
    return plain(f"{value:,}" if isinstance(value, int) else preview(str(value), 44))
