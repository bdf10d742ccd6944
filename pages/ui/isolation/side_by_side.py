"""Two live chats, each with its own tenant, user, thread, model and memory switch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from threadglass import InputError, Run, ThreadglassError
from threadglass.agent.text.ids import readable_id

from ...server.resources import graph_names, shared_sign_ins
from ...server.routes import link
from ..chat.composer import message_box
from ..common import PageContext, bound, button, dialog, errors_shown, plain, row
from ..common.sandboxes import lab_of
from ..common.widgets import bound_value
from ..messages.stored import draw_question
from ..messages.streaming import follow
from ..models.picker import choose_model, draw_model_picker
from .prompt_diff import draw_diff
from .sides import draw_last_turns, draw_waiting
from .trace import draw_trace

SIDES = ("Left", "Right")
FIELDS = ("Tenant", "User", "Thread")
# (tenant, user, memory) for each side. The lab's own tenants keep real memories out of it.
PRESETS = {
    "One user, two threads": (("lab", "alice", True), ("lab", "alice", True)),
    "Two users": (("lab", "alice", True), ("lab", "bob", True)),
    "Two tenants": (("lab", "alice", True), ("lab-2", "alice", True)),
    "Memory on and off": (("lab", "alice", True), ("lab", "alice", False)),
}
# A graph may ignore the tenant, so here the names are the lab's own too.
GRAPH_PRESETS = {
    name: tuple((tenant, f"lab-{user}", memory) for tenant, user, memory in sides)
    for name, sides in PRESETS.items()
    if all(memory for *_, memory in sides)
}
LAB_TENANTS = {tenant for sides in PRESETS.values() for tenant, _, _ in sides}


def draw_pair(page: PageContext) -> None:
    # The address decides. What it leaves out comes from the session.
    presets = GRAPH_PRESETS if page.graph else PRESETS
    first = _preset(next(iter(presets.values()))) | {"send_to": "Both"}
    choices = st.session_state.setdefault("side by side", first)
    choices |= {name: st.query_params[name] for name in choices if name in st.query_params}
    with row(gap="xsmall"):
        for name, sides in [*presets.items()][: 1 if page.graph and page.student else None]:
            st.button(name, size="small", on_click=_change, args=(_preset(sides),))

    chats: dict[str, tuple[PageContext, str]] = {}
    running = []
    for side, column in zip(SIDES, st.columns(2, border=True), strict=True):
        with column, errors_shown():
            chats[side] = _draw_side(page, side)
            running.append(_draw_chat(chats[side][0], side))

    label = "How the two last prompts differ"
    diff = st.expander(label, key="diff", on_change="rerun", icon=":material/difference:")
    if diff.open and len(chats) == 2:
        with diff:
            draw_diff(*(chat for chat, _ in chats.values()))
    message_box(page, "Say something", lambda text: _send(chats, text), "side by side")
    with st.bottom.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Send to", width="content")
        targets = ["Left", "Both", "Right"]
        chosen = choices["send_to"] if choices["send_to"] in targets else "Both"
        stored = bound("send to", chosen, lambda side: _change({"send_to": side}))
        st.radio("Send to", targets, horizontal=True, label_visibility="collapsed", **stored)

    for run, slot in filter(None, running):
        with slot:
            _follow(run, [run for run, _ in filter(None, running)], page)


@st.fragment(parallel=True)
def _follow(run: Run, both: list[Run], page: PageContext) -> None:
    follow(page, run)
    if all(each.done for each in both) and not page.in_dialog:
        st.rerun()


def _preset(sides: Sequence[tuple[str, str, bool]]) -> dict[str, str]:
    choices: dict[str, str] = {}
    for side, (tenant, user, memory) in zip(SIDES, sides, strict=True):
        values = (tenant, user, readable_id(), "on" if memory else "off")
        choices |= dict(zip(_names(side), values, strict=True))
    return choices


def _names(side: str) -> list[str]:
    """This side's names in the address. The memory switch there is only for a new thread."""
    return [f"{side}_{field}".lower() for field in (*FIELDS, "Memory")]


def _starts_with_memory(side: str) -> bool:
    return bool(st.session_state["side by side"][_names(side)[-1]] != "off")


def _change(changes: dict[str, str]) -> None:
    st.session_state["side by side"] |= changes
    st.query_params.update(st.session_state["side by side"])


def _draw_side(page: PageContext, side: str) -> tuple[PageContext, str]:
    """The side's thread, and the model that it will use."""

    def field(label: str, name: str) -> str:
        value: str = st.session_state["side by side"][name]
        st.text_input(label, **bound(name, value, lambda text: _change({name: text})))
        return value

    if page.graph and page.student:  # under another name, the graph would show a classmate's data
        return replace(page, thread=page.user.thread(field("Thread", _names(side)[2]))), ""
    with row(gap="xsmall", wrap=False):
        tenant, name, thread_id = map(field, FIELDS, _names(side))
    # A student can type any name here, so they get an empty workspace of their own.
    workspace = lab_of(page).workspace if page.student else page.workspace
    user = workspace.user(name, tenant)
    if workspace.settings.share:
        user = shared_sign_ins().students.class_user(name, tenant)
        if not user.account.may_create:
            st.warning(f"On this side you are acting as the student {plain(user.name)}.")
    if page.graph in graph_names()[1:]:  # the class is kept with the default graph's data
        user = workspace.user(user.name, user.tenant)
    chat = replace(page, workspace=workspace, user=user, thread=user.thread(thread_id))
    if page.graph:
        return chat, ""
    thread, record = chat.thread, chat.thread.record()
    choice = choose_model(chat, started=bool(record and record.head))
    memory = record.options.memory if record else _starts_with_memory(side)
    with row():
        save = partial(thread.configure, memory=memory)
        key = chat.key(f"{side} model")
        draw_model_picker(f"{side} model", key, choice, lambda model: save(model=model))
        st.toggle("Memory", **bound(chat.key(f"{side} memory"), memory, lambda on: save(memory=on)))
    return chat, choice.name


def _draw_chat(chat: PageContext, side: str) -> tuple[Run, DeltaGenerator] | None:
    """Its running turn, if it has one, and where to follow it."""
    runs, record = chat.thread.runs(), chat.thread.record()
    at = runs[0].at if runs and runs[0].begun else record.head if record else None
    history, ending = st.container(), st.empty()
    # The fields above scroll away as the chat grows.
    off = "" if (record.options.memory if record else _starts_with_memory(side)) else ", memory off"
    with row():
        st.caption(f"**{side}:** {plain(chat.user.name)} in {plain(chat.user.tenant)}{off}")
        if chat.student:
            button(":small[Trace a fact]", _trace, chat, key=f"{side} trace", type="tertiary")
        else:
            address = chat.address(view="trace")
            link("Lab", label=":small[Trace a fact]", query_params=address)
    if at:
        with history:
            draw_last_turns(chat, side, at)
    if runs:
        with ending.container():
            if runs[0].question:
                draw_question(runs[0].question)
            slot = st.container()
            st.button("Stop", key=f"{side} stop", on_click=runs[0].stop)
        return runs[0], slot
    if record and record.approval:
        with ending.container():
            draw_waiting(chat, side, record.approval)
    elif record and record.problem:
        ending.warning(plain(record.problem))
    elif not at:
        with ending.container():
            _draw_hint(chat, side)
    return None


def _draw_hint(chat: PageContext, side: str) -> None:
    st.caption("Send “My name is Alice” to one side, then “What is my name?” to both.")
    # Memories from an earlier try would look like a leak.
    if chat.graph:
        profile, store = chat.user.account.find(), chat.graph_thread.adapter.store
        known = sum(store.history.namespaces(profile.id).values()) if profile else 0
    else:
        known = sum(chat.user.memories.namespaces().values())
    if known:
        with row():
            st.markdown(f":violet[Memories that this user has already: {known:,}]", width="content")
            if chat.user.tenant in LAB_TENANTS:
                button("Delete them", _forget, chat, key=f"{side} forget", size="small")


def _forget(chat: PageContext) -> None:
    if chat.graph:
        chat.graph_thread.adapter.store.erase(chat.user.account.ensure().id)
    else:
        chat.user.memories.delete(*(memory.id for memory in chat.user.memories.list()))


@dialog("Trace a fact", width="large")
def _trace(chat: PageContext) -> None:
    draw_trace(chat, links=False)


def _send(chats: dict[str, tuple[PageContext, str]], text: str) -> None:
    _change({})  # writes the choices into the address
    wanted = [side for side in SIDES if bound_value("send to") in (side, "Both")]
    if missing := [side for side in wanted if side not in chats]:
        raise InputError(f"Nothing was sent: mend the {missing[0].lower()} side first.")
    sent: set[str] = set()  # if both sides show the same thread, it gets the message once
    for side in wanted:
        chat, model = chats[side]
        try:
            if chat.key("") not in sent:
                if chat.thread.record() is None and not chat.graph:
                    chat.thread.configure(memory=_starts_with_memory(side))
                if not chat.graph:
                    chat.thread.configure(model=model)
                chat.thread.start(text)
                sent.add(chat.key(""))
        except ThreadglassError as error:
            raise InputError(f"{'Only the left side got it. ' if sent else ''}{error}") from None
