"""The checkpoints of the current branch. State is loaded only for the one that is opened."""

import streamlit as st

from agent.errors import ThreadglassError
from agent.threads.checkpoint import Checkpoint, preview

from .dialogs import dialog
from .session import Visit, local_time
from .text import plain

PAGE_SIZE = 15
NODES = {"input": "input received", "fork": "branch point", "update": "state written"}


def draw_timeline(visit: Visit) -> None:
    limit = st.session_state.get(visit.key("steps"), PAGE_SIZE)
    checkpoints = visit.thread.checkpoints(limit + 1)
    st.subheader("Checkpoints", anchor=False)
    if not checkpoints:
        st.caption("LangGraph saves the state after every step. Send a message to see it.")
        return
    st.caption("Newest first. Choose one to see its state.")
    with st.container(gap="xxsmall", key="rows-steps"):
        for checkpoint in checkpoints[:limit]:
            heading = f"**Step {checkpoint.step}** · {plain(_node(checkpoint))}"
            time = f":small[:gray[{local_time(checkpoint.created_at)}]]"
            added = f"  \n:small[{plain(checkpoint.added)}]" if checkpoint.added else ""
            st.button(
                f"{heading} {time}{added}",
                key=f"step {checkpoint.id}",
                type="tertiary",
                width="stretch",
                wrap=True,
                on_click=_show_state,
                args=(visit, checkpoint),
            )
    if len(checkpoints) > limit:
        more = {visit.key("steps"): limit * 3}
        st.button(
            "Show older steps", type="tertiary", on_click=st.session_state.update, args=(more,)
        )


def _node(checkpoint: Checkpoint) -> str:
    return NODES.get(checkpoint.node, checkpoint.node)


@dialog("State at this checkpoint", width="medium", position="right")
def _show_state(visit: Visit, checkpoint: Checkpoint) -> None:
    try:
        snapshot = visit.thread.state(checkpoint.id)
    except ThreadglassError as error:
        st.error(plain(str(error)))
        return
    st.markdown(
        f"**Step {checkpoint.step}** · {plain(_node(checkpoint))} · "
        f"next: {plain(checkpoint.next or 'nothing, the turn is over')}"
    )
    st.caption(f"checkpoint_id {checkpoint.id}")
    readable, raw = st.tabs([f"Messages ({len(snapshot.messages)})", "Raw"], on_change="rerun")
    if raw.open:
        messages = [
            message.model_dump(exclude_defaults=True) | {"type": message.type}
            for message in snapshot.messages
        ]
        raw.json({"metadata": snapshot.metadata, "values": {"messages": messages}}, expanded=4)
        return
    with readable:
        if not snapshot.messages:
            st.caption("The state is still empty. The next step adds the message.")
        for message in snapshot.messages:
            calls = [
                f"{call['name']}({call['args']})" for call in getattr(message, "tool_calls", [])
            ]
            text = preview(" ".join([message.text, *calls]), 600)
            st.markdown(f":gray-badge[{type(message).__name__}] {plain(text)}")
