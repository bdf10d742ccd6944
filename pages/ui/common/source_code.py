"""Shows real source, read from the files that are running."""

import inspect
import textwrap
from pathlib import Path
from typing import Any

import streamlit as st

from threadglass.agent import APP_FOLDER

from .markdown import plain


def draw_source_code(definition: Any) -> None:
    lines, first = inspect.getsourcelines(definition)
    file = Path(inspect.getfile(definition))
    name = file.relative_to(APP_FOLDER).as_posix() if file.is_relative_to(APP_FOLDER) else file.name
    st.caption(f"{plain(name)}, line {first}")
    st.code(textwrap.dedent("".join(lines)).rstrip(), wrap_lines=True)
