"""The open thread, read once, so that all parts of a page agree about it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from threadglass import ThreadOptions

from ..common import PageContext
from ..common.auto_refresh import fingerprint


class ThreadView:
    def __init__(self, page: PageContext) -> None:
        self._page = page
        self.while_running: list[DeltaGenerator] = []  # cleared when the turn has ended
        self._read()

    def read_again(self) -> None:
        drawn = self._controls
        self._read()
        if self._controls != drawn:  # they were changed elsewhere, and are on the page already
            st.rerun()
        for slot in () if self.runs else self.while_running:
            slot.empty()

    def _read(self) -> None:
        page = self._page
        if page.graph:
            page.graph_thread.adapter.reload()
        self.fingerprint = fingerprint(page)
        # The runs are read first, so a turn that ends in between is drawn exactly once.
        self.runs = runs = page.thread.runs()
        self.record = record = page.thread.record()
        self.options = record.options if record else ThreadOptions()
        self._controls = self.options, page.graph or [*page.workspace.models.installed().models]
        # The last checkpoint to draw from storage. What a running turn adds is streamed.
        self.stored_up_to = record.head if record else None
        if runs and (runs[0].begun or runs[0].at):
            self.stored_up_to = runs[0].at
        self.started = bool(self.stored_up_to or runs)
        self.shows_the_past = any(map(st.query_params.get, ("checkpoint", "message")))
