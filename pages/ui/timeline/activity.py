"""The top of the timeline: the running node, the store's traffic, and checkpoints as they come."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from threadglass import Run
from threadglass.agent.background.activity import StoreUse
from threadglass.agent.text.preview import preview

from ..common import PageContext, plain
from .diagram import draw_diagram, lighting
from .step_label import step_label

USES_SHOWN = 3
STEPS_SHOWN = 6


class ActivityView:
    def __init__(self, page: PageContext, run: Run | None) -> None:
        self._page, self._run = page, run
        self._slots: Sequence[DeltaGenerator] = ()
        self._shown: object = None

    def draw(self) -> None:
        with st.container(key="diagram", horizontal_alignment="center", gap=None):
            draw_diagram(self._page.workspace.graph, letters=34)
            light = st.container(key="unseen-light").empty()
        uses = st.container(key="store-uses").empty()
        self._slots = light, uses, st.container(key="new-steps").empty()
        if self._run:
            self.refresh()
        elif (last := st.session_state.get("last store uses")) and last[0] == self._page.key(""):
            _draw_uses(uses, last[1])

    def refresh(self) -> None:
        """Cheap unless something has changed."""
        if (run := self._run) is None:
            return
        # A quick turn may end before anyone has read them, so they stay until the next one.
        st.session_state["last store uses"] = self._page.key(""), run.activity.store
        running = [] if run.done else [*run.activity.running]
        now = running, len(run.activity.store), len(run.saved)
        if not self._slots or now == self._shown:
            return
        self._shown, (light, uses, steps) = now, self._slots
        # Streamlit moves a style on its own out of the page's flow, where it could not be replaced.
        light.html(f"<span></span><style>{lighting(self._page.workspace.graph, running)}</style>")
        _draw_uses(uses, run.activity.store)
        newest = [step.checkpoint for step in run.saved[-STEPS_SHOWN:]][::-1]
        steps.markdown("\n\n".join(map(step_label, newest)))

    def end(self) -> None:
        """The run's checkpoints are in the tree from now on."""
        self.refresh()
        self._run = None
        for slot in self._slots[::2]:
            slot.empty()


def store_badge(action: str) -> str:
    return f":{'orange' if action in ('put', 'delete') else 'blue'}-badge[store.{action}]"


def _draw_uses(slot: DeltaGenerator, uses: Sequence[StoreUse]) -> None:
    lines = [f":gray[{len(uses) - USES_SHOWN:,} earlier]"] if len(uses) > USES_SHOWN else []
    for use in uses[-USES_SHOWN:]:
        place = plain(preview("/".join(use.namespace), 24)) or "everywhere"
        lines.append(f"{store_badge(use.action)} {place} :gray[· {plain(preview(use.detail, 24))}]")
    if lines:
        slot.markdown("  \n".join(lines))
    else:
        slot.empty()
