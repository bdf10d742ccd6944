"""The items of a graph's store, with who wrote each, and the dialogs that change them."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from threadglass import InputError
from threadglass.agent.accounts.keys import Namespace
from threadglass.agent.graphs.custom.store_history import StoreItem
from threadglass.agent.text.ids import new_id
from threadglass.agent.text.validation import clean_text

from ..common import PageContext, confirm, dialog, local_time, menu, plain, row, submit
from ..state.store_items import draw_item_value, item_name
from .forms import parse_json

MAX_VALUE_LENGTH = 1_000_000


def visible_to(page: PageContext) -> int | None:
    """A student sees only what their own runs wrote."""
    return page.user.account.ensure().id if page.student else None


def draw_items(page: PageContext, items: Sequence[StoreItem], *, may_change: bool) -> None:
    for item in items:
        with st.container(border=True, gap="xsmall"):
            with row():
                st.markdown(item_name(item.namespace, item.key), width="stretch")
                if may_change:
                    dialogs = {"Edit": _edit, "Versions": _show_versions, "Delete": _delete}
                    actions = {name: partial(show, page, item) for name, show in dialogs.items()}
                    menu("Options", actions, f"item {item.seq}", size="small")
            draw_item_value(item.value)
            st.caption(_written(item))


def _written(item: StoreItem) -> str:
    when = local_time(item.written_at)
    if item.user is None:
        return f"Written by code, outside any run · {when}"
    if item.thread_id is None:
        return f"{plain(item.user)}'s, written by hand · {when}"
    node = f"the node {plain(item.node)}" if item.node else "the graph"
    return f"Written by {node}, in {plain(item.user)}'s thread {plain(item.thread_id)} · {when}"


def _save(page: PageContext, namespace: Namespace, key: str, text: str | None, **how: bool) -> None:
    """With no text, it deletes the item."""
    value = None if text is None else parse_json(clean_text(text, "A value", MAX_VALUE_LENGTH))
    if text is not None and not isinstance(value, dict):
        raise InputError('A value is a JSON object, such as {"diet": "vegan"}.')
    store, profile = page.graph_thread.adapter.store, page.user.account.ensure()
    store.edit(namespace, key, value, profile.id, only_own=bool(page.student), **how)


def _value_field(value: Any) -> str:
    return st.text_area("Value, as JSON", json.dumps(value, ensure_ascii=False, indent=1), 200)


@dialog("Add an item", width="medium")
def add_item(page: PageContext, namespace: Namespace) -> None:
    with st.form("add item", border=False):
        shown, hint = "/".join(namespace), f"memories/{page.user.name}"
        place = st.text_input("Namespace, with / between names", shown, placeholder=hint)
        key, text = st.text_input("Key"), _value_field({"text": ""})
        namespace = namespace if place == shown else tuple(map(str.strip, place.split("/")))
        submit("Add", lambda: _save(page, namespace, key or new_id()[:8], text, is_new=True))


@dialog("Edit this item", width="medium")
def _edit(page: PageContext, item: StoreItem) -> None:
    st.markdown(item_name(item.namespace, item.key))
    with st.form("edit item", border=False):
        text = _value_field(item.value)
        submit("Save", lambda: _save(page, item.namespace, item.key, text))


@dialog("Delete this item?")
def _delete(page: PageContext, item: StoreItem) -> None:
    st.markdown(item_name(item.namespace, item.key))
    st.caption("The graph will no longer find it. Earlier checkpoints still show it.")
    confirm("Delete", lambda: _save(page, item.namespace, item.key, None))


@dialog("Versions", width="medium")
def _show_versions(page: PageContext, item: StoreItem) -> None:
    history = page.graph_thread.adapter.store.history
    for version in history.versions(item.namespace, item.key, visible_to(page)):
        with st.container(border=True, gap="xsmall"):
            draw_item_value("Deleted" if version.value is None else version.value)
            st.caption(_written(version))
