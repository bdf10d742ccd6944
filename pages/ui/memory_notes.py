"""Under a reply: which memories it drew on, and what the turn saved or forgot."""

from collections.abc import Sequence

import streamlit as st
from langchain_core.messages import BaseMessage

from agent.memory.learning import accept
from agent.state import request_of

from .session import Visit, attempt
from .text import plain


def draw_recalled(visit: Visit, reply: BaseMessage, side: str = "") -> None:
    request = request_of(reply)
    if not request or not (used := request["memories"]):
        return
    label = f":violet[Drew on {len(used)} {'memory' if len(used) == 1 else 'memories'}]"
    panel = st.expander(
        label,
        key=f"used {side} {reply.id}",
        type="compact",
        icon=":material/neurology:",
        on_change="rerun",
    )
    if not panel.open:
        return
    with panel:
        st.caption(
            f"Long-term memory is shared by all of {plain(visit.user.name)}'s threads, by design."
        )
        newest = visit.user.memories.resolve(used)
        for id_ in sorted(newest, key=lambda id_: id_ not in request["recalled"]):
            memory = newest[id_]
            if memory.status != "live":
                st.markdown(":gray[A memory that has since been deleted]")
                continue
            notes = ["pinned" if memory.pinned else "recalled earlier in this thread"]
            if score := request["recalled"].get(id_):
                notes = [f"score {score:.2f}"]
            notes += ["shared knowledge"] if memory.owner != visit.user.memories.owner() else []
            notes += ["changed since"] if memory.version != used[id_] else []
            notes += [f"from {plain(memory.source.thread_id)}"] if memory.source.thread_id else []
            st.markdown(f"{plain(memory.text)} :small[:gray[{' · '.join(notes)}]]")


class Learned:
    """Looked up once for all the turns on the page."""

    def __init__(self, visit: Visit, questions: Sequence[str]) -> None:
        self._visit = visit
        self._memories = visit.user.memories
        self._written = self._memories.written_from(questions)
        self.unread = visit.workspace.learner.unread(visit.thread, list(questions))

    def draw(self, question: str) -> None:
        for memory in self._written:
            # A version that a later change replaced has nothing left to undo.
            if memory.source.message_id != question or not memory.status or not memory.value:
                continue
            with st.container(horizontal=True, vertical_alignment="center"):
                if memory.status == "proposed":
                    st.caption(f"Remember this? {plain(memory.text)}", width="content")
                    _button("Remember", memory.id, accept, self._memories, memory.id)
                    _button("No", memory.id, self._memories.delete, memory.id)
                else:
                    verb = "Remembered" if memory.status == "live" else "Forgot"
                    st.caption(f":violet[{verb}:] {plain(memory.text)}", width="content")
                    _button("Undo", memory.id, self._memories.undo_change, memory)
        if problem := self.unread.get(question):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(
                    f":orange[Could not learn from this message.] {plain(problem)}", width="content"
                )
                _button(
                    "Try again",
                    question,
                    self._visit.workspace.learner.try_again,
                    self._visit.thread,
                )


def _button(label: str, id_: str, *action: object) -> None:
    st.button(f":small[{label}]", key=f"{label} {id_}", size="small", on_click=attempt, args=action)
