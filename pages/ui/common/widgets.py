"""Streamlit's widgets as the pages use them. An action that is refused shows its reason."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from threadglass import ThreadglassError

from .markdown import plain

row = partial(st.container, horizontal=True, vertical_alignment="center")
download = partial(st.download_button, on_click="ignore")


def button(label: str, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
    """Calls `action(*arguments)` when it is clicked, before the page is drawn again."""
    st.button(label, on_click=attempt, args=(action, *arguments), **options)


def menu(label: str, actions: Mapping[str, Callable[[], object]], key: str, **options: Any) -> None:
    options.setdefault("type", "tertiary")
    options["on_click"] = lambda: attempt(actions[st.session_state[key]])
    st.menu_button(label, actions, key=key, **options)


def draw_tabs(panels: Mapping[str, Callable[[], object]], key: str) -> None:
    """Only the open one is drawn."""
    tabs = st.tabs([*panels], on_change="rerun", key=f"tabs {key}")
    for tab, draw in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab, errors_shown():
                draw()


def limit_of(key: str, first: int) -> int:
    """How many rows a list shows. `show_more` raises it."""
    return int(st.session_state.get(key, first))


def show_more(key: str, limit: int, label: str = "Show more") -> None:
    button(label, st.session_state.update, {key: limit * 3}, key=f"more {key}", type="tertiary")


def bound(key: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show a stored value, and store a new one."""
    # If the value was changed elsewhere, this becomes a new widget. Else a request that was already
    # on its way, with the old value, would count as the user's choice of it.
    number = st.session_state.get(counter := f"{key} number", 0)
    number += st.session_state.get(f"{key} {number}", value) != value
    st.session_state.update({counter: number, (key := f"{key} {number}"): value})

    def on_change() -> None:
        if st.session_state[counter] == number:
            attempt(save, st.session_state[key])

    return {"key": key, "on_change": on_change}


def bound_value(key: str) -> Any:
    """For a callback: it includes a change that arrived with the same click."""
    return st.session_state[f"{key} {st.session_state[f'{key} number']}"]


def attempt(action: Callable[..., object], *arguments: Any) -> None:
    try:
        action(*arguments)
    except ThreadglassError as error:
        st.toast(plain(str(error)), icon=":material/error:", duration="long")


@contextmanager
def errors_shown(ending: str = "") -> Iterator[None]:
    """An error ends the block and is drawn in its place. The rest of the page goes on."""
    try:
        yield
    except ThreadglassError as error:
        st.error(f"{plain(str(error))} {ending}")
