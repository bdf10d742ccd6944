"""Under a reply: which memories the model was given, and what the turn saved or forgot."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st
from langchain_core.messages import BaseMessage

from threadglass import Memory
from threadglass.agent.memory.learning.save import accept, to_replace
from threadglass.agent.messages.notes import request_of

from ..common import PageContext, button, plain, row
from ..common.times import local_day

LISTED = 6


def draw_recalled(page: PageContext, reply: BaseMessage, side: str = "") -> None:
    request = request_of(reply)
    if not request or not (given := request["memories"]):
        return
    label = f":violet[Given {len(given)} {'memory' if len(given) == 1 else 'memories'}]"
    key, icon = f"used {side} {reply.id}", ":material/neurology:"
    panel = st.expander(label, key=key, type="compact", icon=icon, on_change="rerun")
    if not panel.open:
        return
    newest, scores = page.user.memories.resolve(given), request["recalled"]
    ids = sorted((id_ for id_ in given if id_ in newest), key=lambda id_: -scores.get(id_, 0))
    closest = [id_ for id_ in ids if scores.get(id_)]
    groups = {
        "Closest to this message": closest,
        "Also in the prompt" if closest else "In the prompt": ids[len(closest) :],
    }
    # A long list would push its own start, which matters most, out of view.
    with panel, st.container(height=320 if len(ids) > LISTED else "content", border=False):
        for heading, group in groups.items():
            if lines := [_line(page, newest[id_], given[id_]) for id_ in group]:
                st.markdown(f"**{heading}**\n\n" + "\n".join(lines))
        st.caption(
            f"Long-term memory is shared by all of {plain(page.user.name)}'s threads, by design."
        )


def _line(page: PageContext, memory: Memory, version: int) -> str:
    if memory.status != "live":
        return "- :gray[A memory that has since been deleted]"
    notes = [f"said {local_day(memory.said_at)}"]
    notes += [f"from {plain(memory.origin.thread_id)}"] if memory.origin.thread_id else []
    notes += ["pinned"] if memory.pinned else []
    notes += ["shared knowledge"] if memory.owner != page.user.memories.owner() else []
    notes += ["changed since"] if memory.version != version else []
    return f"- {plain(memory.text)} :small[:gray[· {' · '.join(notes)}]]"


class Learned:
    """Looked up once for all the turns on the page."""

    def __init__(self, page: PageContext, questions: Sequence[str]) -> None:
        self._try_again = partial(page.workspace.learner.try_again, page.thread)
        self._memories = page.user.memories
        self._written = self._memories.written_from(questions)
        self._newest = self._memories.resolve({version.id for version in self._written})
        self.unread = page.workspace.learner.unread(page.thread, list(questions))

    def draw(self, question: str) -> None:
        written = {v.id: v for v in self._written if v.source.message_id == question and v.value}
        # A memory that this turn replaced is shown together with its replacement.
        gave_way = {
            version.id: old
            for version in written.values()
            if (old := written.get(version.replaces or "")) and old.status == "deleted"
        }
        for version in written.values():
            memory = self._newest[version.id]
            if version.status == "proposed":
                self._draw_proposal(version)
            elif version.status == "deleted" and version not in gave_way.values():
                self._draw_note("Forgot", plain(version.text), version)
            elif memory.status == "live" and memory.origin.message_id == question:
                self._draw_saved(version, memory, gave_way.get(version.id))
        if problem := self.unread.get(question):
            with row():
                failed = f":orange[Could not learn from this message.] {plain(problem)}"
                st.caption(failed, width="content")
                _button("Try again", question, self._try_again)

    def _draw_saved(self, version: Memory, memory: Memory, gave_way: Memory | None) -> None:
        old = gave_way
        if version.action == "edited" and not old:
            old = self._memories.resolve_versions({version.id: version.version - 1})[version.id]
        if old:
            change = f"{plain(old.text)} → {plain(memory.text)}"
            self._draw_note("Replaced", change, gave_way or version)
        else:
            self._draw_note("Remembered", plain(memory.text), version)
        if other := to_replace(memory, self._memories):
            with row():
                kept = "Still pinned" if other.pinned else "Also kept"
                st.caption(f"{kept}: {plain(other.text)}", width="content")
                _button("Replace it", memory.id, accept, self._memories, memory.id)

    def _draw_note(self, verb: str, text: str, version: Memory) -> None:
        with row():
            st.caption(f":violet[{verb}:] {text}", width="content")
            if version.status:  # it has not been changed again since
                _button("Undo", version.id, self._memories.undo_change, version)

    def _draw_proposal(self, proposal: Memory) -> None:
        yes = partial(accept, self._memories, proposal.id)
        with row():
            if old := to_replace(proposal, self._memories):
                change = f"{plain(old.text)} → {plain(proposal.text)}"
                st.caption(f"Replace this? {change}", width="content")
                _button("Replace", proposal.id, yes)
                _button("Keep both", proposal.id, partial(yes, keep_both=True))
            else:
                st.caption(f"Remember this? {plain(proposal.text)}", width="content")
                _button("Remember", proposal.id, yes)
            _button("No", proposal.id, self._memories.delete, proposal.id)


def _button(label: str, id_: str, *call: Any) -> None:
    button(f":small[{label}]", *call, key=f"{label} {id_}", size="small")
