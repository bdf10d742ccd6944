"""A small table as real text. A dataframe would load pandas, and draw on a canvas."""

from collections.abc import Iterable, Sequence

import streamlit as st
from threadglass.agent.text.preview import preview

from .markdown import plain


def draw_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, words: int = 1, name: str = ""
) -> None:
    """The first `words` columns are text, and the others figures. `name` tells two apart."""
    lines = [
        "|".join(header),
        "|".join(":--" if column < words else "--:" for column in range(len(header))),
        *(
            "|".join(
                plain(f"{cell:,}" if isinstance(cell, int) else preview(str(cell), 44))
                for cell in row
            )
            for row in rows
        ),
    ]
    with st.container(key=f"table-{header[0]}-{len(header)}-{name}"):
        st.markdown("\n".join(f"|{line}|" for line in lines))
