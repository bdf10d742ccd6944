"""Runs the isolation check in the background. Its scenarios and last report are stored."""

import threading
import time
from collections.abc import Sequence
from dataclasses import asdict

import streamlit as st

from threadglass import InputError, Settings, ThreadglassError, Workspace
from threadglass.agent.accounts.page_state import PageState
from threadglass.agent.background.job import Job
from threadglass.agent.isolation.broken_setups import LEAKS
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.custom.own_process import check_in_own_process
from threadglass.agent.isolation.report import Report
from threadglass.agent.isolation.scenario import MAX_BYTES, Scenario, read_scenario
from threadglass.agent.models.practice.model import PRACTICE
from threadglass.agent.text.read_file import read_text

from ..common import PageContext, attempt, bound, button, local_time, plain, row
from ..common.jobs import Stage, discard, draw_progress, own_jobs
from ..common.widgets import bound_value
from ..models.picker import pick_sandbox_model
from .graph_options import chosen_flags, draw_graph_options
from .report import draw_report

MAX_SCENARIOS = 50
ABOUT = (
    "Random markers are planted and asked for through the real graph, on scratch data. "
    "The verdict rests on what was sent to the model and what storage returns."
)
ABOUT_A_GRAPH = (
    "Several users tell a fresh copy of your graph random markers, and ask for them. A stand-in "
    "answers for its model. Your threads and store are not touched."
)

# Without a real model, a check keeps a core busy. Students take turns, so that chats go on.
_one_at_a_time = threading.Lock()


def draw_check(page: PageContext) -> None:
    state = page.user.page_state if page.student else PageState(page.workspace.backend.catalogue)
    job = own_jobs(page).get(_job_name(page))
    running = bool(job and job.running)
    files, last = state.get("scenarios", {}), state.get("check", {})
    settings = page.workspace.settings
    with row(vertical_alignment="bottom"):
        if page.graph:
            draw_graph_options(page, state)
        else:
            _pick_set_up(page, st.query_params.get("leak", last.get("leak", "")))
            settings = pick_sandbox_model(page)
        with st.popover("Own scenarios"):
            key = f"scenario files {st.session_state.get('uploads', 0)}"
            st.file_uploader(
                "TOML files to run instead",
                ["toml"],
                accept_multiple_files=True,
                key=key,
                on_change=_keep_files,
                args=(page, state, key),
            )
        scenarios, fault = _read(files)
        is_blocked = running or bool(fault)
        button("Run the check", _start, page, state, settings, type="primary", disabled=is_blocked)
    _draw_files(page, state, files)
    if fault := fault or (job.problem if job else None):
        st.error(plain(fault))
    elif job and running:
        draw_progress(page, job, job.stop.set, "Cancel")
    elif report := last.get("report"):
        st.caption(f"Checked at {local_time(last['at'])}: {plain(last['what'])}")
        draw_report(Report.from_dict(report), last["leak"] or None)
    elif last:
        st.warning(f"The check of {local_time(last['at'])} was stopped before it had a verdict.")
    elif not scenarios:
        st.caption(ABOUT_A_GRAPH if page.graph else ABOUT)


def _pick_set_up(page: PageContext, leak: str) -> None:
    st.selectbox(
        "Set-up",
        ["", *LEAKS],
        format_func=lambda name: f"Broken: {name}" if name else "The app as it is",
        width=260,
        **bound("set-up", leak if leak in LEAKS else "", lambda name: page.stay(leak=name)),
    )


def _read(files: dict[str, str]) -> tuple[Sequence[Scenario], str | None]:
    try:
        return [read_scenario(name, text.encode()) for name, text in files.items()], None
    except ThreadglassError as error:
        return [], str(error)


def _keep_files(page: PageContext, state: PageState, key: str) -> None:
    """The uploader forgets its files when the page changes, so they are stored."""
    files = state.get("scenarios", {})
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1

    def keep(name: str, data: bytes) -> None:
        if name not in files and len(files) == MAX_SCENARIOS:
            raise InputError(f"The page keeps {MAX_SCENARIOS} scenarios, so {name} is left out.")
        files[name] = read_text(name, data, MAX_BYTES)

    for file in st.session_state[key]:
        attempt(keep, file.name, file.getvalue())
    attempt(_set_files, page, state, files)


def _set_files(page: PageContext, state: PageState, files: dict[str, str]) -> None:
    state.set("scenarios", files)
    # The last verdict, or one still to come, was about the old scenarios.
    discard(own_jobs(page).pop(_job_name(page), None))
    state.set("check", None)


def _draw_files(page: PageContext, state: PageState, files: dict[str, str]) -> None:
    if not files:
        return
    with row(gap="xsmall"):
        st.caption("Instead of the built-in check, it runs:", width="content")
        for name in files:
            others = {other: text for other, text in files.items() if other != name}
            look = {"icon": ":material/close:", "size": "small", "help": "Remove this scenario"}
            button(plain(name), _set_files, page, state, others, key=f"scenario {name}", **look)


def _job_name(page: PageContext) -> str:
    return f"check {page.graph}" if page.graph else "check"


def _start(page: PageContext, state: PageState, settings: Settings) -> None:
    jobs, files = own_jobs(page), state.get("scenarios", {})
    leak, name = "" if page.graph else bound_value("set-up"), _job_name(page)
    scenarios, fault = _read(files)
    if fault or (name in jobs and jobs[name].running):
        return
    begun = {"at": time.time(), "leak": leak, "what": ", ".join(files) or "the built-in check"}

    def check(job: Job[Stage, None]) -> Report:
        if page.graph:
            source, flags = page.graph_thread.adapter.source, chosen_flags(state)
            return check_in_own_process(source, flags, files, lambda *at: job.report(at), job.stop)
        workspace_type = LEAKS[leak].workspace_type if leak else Workspace
        return check_app(settings, workspace_type, scenarios, lambda *at: job.report(at), job.stop)

    def work(job: Job[Stage, None]) -> None:
        is_heavy = page.graph or settings.ollama_model == PRACTICE
        lock = _one_at_a_time if is_heavy else threading.Lock()
        while not lock.acquire(timeout=0.3):
            job.report((0, "Waiting for someone else's check"))
        try:
            report = check(job)
        finally:
            lock.release()
        job.stop.check()
        state.set("check", begun | {"report": asdict(report)})

    state.set("check", begun)
    jobs[name] = Job(work, (0.0, "Starting"))
