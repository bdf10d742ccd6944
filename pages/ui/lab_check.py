"""Runs the isolation check in the background."""

import threading
from collections.abc import Sequence

import streamlit as st

from agent.errors import ThreadglassError
from agent.isolation.check import check_app
from agent.isolation.leaks import LEAKS
from agent.isolation.report import Report
from agent.isolation.scenario import Scenario, read_scenario
from agent.settings import Settings
from agent.workspace import Workspace

from .lab_report import draw_report
from .model_choice import pick_scratch_model
from .session import Visit
from .text import plain


class CheckJob:
    """On a thread of its own, so that a click does not end it."""

    def __init__(self, settings: Settings, leak: str | None, scenarios: Sequence[Scenario]) -> None:
        self.leak = leak
        self.progress = (0.0, "Starting")
        self.report: Report | None = None
        self.cancelled = False
        self.thread = threading.Thread(target=self._run, args=(settings, scenarios), daemon=True)
        self.thread.start()

    def _run(self, settings: Settings, scenarios: Sequence[Scenario]) -> None:
        wiring = LEAKS[self.leak].wiring if self.leak else Workspace
        self.report = check_app(settings, wiring, scenarios, self._watch)

    def _watch(self, done: float, check: str) -> bool:
        self.progress = (done, check)
        return self.cancelled


def draw_check(visit: Visit) -> None:
    st.caption(
        "Random markers are planted and asked for through the real graph, on scratch data. The "
        "verdict rests on what was sent to the model and what storage returns."
    )
    job: CheckJob | None = st.session_state.get("check")
    running = bool(job and job.thread.is_alive())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        leak = st.selectbox(
            "Set-up",
            ["", *LEAKS],
            format_func=lambda name: f"Broken: {name}" if name else "The app as it is",
            width=260,
        )
        settings = pick_scratch_model(visit)
        with st.popover("Own scenarios"):
            files = st.file_uploader(
                "TOML files to run instead", ["toml"], accept_multiple_files=True
            )
        try:
            scenarios, fault = [read_scenario(file.name, file.getvalue()) for file in files], None
        except ThreadglassError as error:
            scenarios, fault = [], str(error)

        def start() -> None:
            st.session_state["check"] = CheckJob(settings, leak or None, scenarios)

        st.button("Run the check", type="primary", disabled=running or bool(fault), on_click=start)
    if fault:
        st.error(plain(fault))
    if job and running:
        _draw_progress(job)
    elif job and job.report:
        draw_report(job.report, job.leak)


@st.fragment(run_every=0.4)
def _draw_progress(job: CheckJob) -> None:
    if not job.thread.is_alive():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.progress[0], plain(job.progress[1]))
        st.button("Cancel", disabled=job.cancelled, on_click=setattr, args=(job, "cancelled", True))
