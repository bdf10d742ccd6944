"""Runs the isolation check in the background."""

import threading
from collections.abc import Callable, Sequence

import streamlit as st

from agent.errors import ThreadglassError
from agent.isolation.check import check_app
from agent.isolation.leaks import LEAKS
from agent.isolation.report import Report
from agent.isolation.scenario import Scenario, read_scenario
from agent.job import Job
from agent.models.practice import PRACTICE
from agent.settings import Settings
from agent.workspace import Workspace

from .lab_report import draw_report
from .model_choice import pick_scratch_model
from .session import Visit
from .text import plain

Check = Job[tuple[float, str], Report]
# With the practice model a check is all computing. A class that starts it at once takes turns,
# so that chats go on.
_turns = threading.Lock()


def _start(settings: Settings, leak: str, scenarios: Sequence[Scenario]) -> None:
    def work(report: Callable[[tuple[float, str]], None]) -> Report:
        lock = _turns if settings.ollama_model == PRACTICE else threading.Lock()
        while not lock.acquire(timeout=0.3):
            report((0, "Waiting for someone else's check"))
        try:
            wiring = LEAKS[leak].wiring if leak else Workspace
            return check_app(settings, wiring, scenarios, lambda *stage: report(stage))
        finally:
            lock.release()

    st.session_state["check"] = (Job(work, (0.0, "Starting")), leak or None)


def draw_check(visit: Visit) -> None:
    job, checked_leak = st.session_state.get("check", (None, None))
    running = bool(job and job.running)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        leak = st.selectbox(
            "Set-up",
            ["", *LEAKS],
            format_func=lambda name: f"Broken: {name}" if name else "The app as it is",
            width=260,
            key="set-up",
            persist_state="session",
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
        st.button(
            "Run the check",
            type="primary",
            disabled=running or bool(fault),
            on_click=_start,
            args=(settings, leak, scenarios),
        )
    if fault := fault or (job and job.problem):
        st.error(plain(fault))
    if job and running:
        _draw_progress(job)
    elif job and job.result:
        draw_report(job.result, checked_leak)
    else:
        st.caption(
            "Random markers are planted and asked for through the real graph, on scratch data. "
            "The verdict rests on what was sent to the model and what storage returns."
        )


@st.fragment(run_every=0.4)
def _draw_progress(job: Check) -> None:
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.progress[0], plain(job.progress[1]))
        st.button("Cancel", disabled=job.cancelled, on_click=job.cancel)
