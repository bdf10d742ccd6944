"""Each person's long work. The server holds it, so no click or reload ends it or waits for it."""

import threading
from collections.abc import Callable
from typing import Any

import streamlit as st

from threadglass import ThreadglassError, User
from threadglass.agent.accounts.page_state import COMPUTERS_OWNER
from threadglass.agent.background.job import Job

from .markdown import plain
from .page_context import PageContext
from .widgets import button, row

PEOPLE_AT_ONCE = 600
QUICK_SECONDS = 1.5

Stage = tuple[float, str]  # the share that is done, and what it is doing
Jobs = dict[str, Job[Stage, Any]]


def jobs_of(user: User | None) -> Jobs:
    """By name. Without a user, those of the computer's owner."""
    if user is None:
        return _jobs(COMPUTERS_OWNER)
    return _jobs(profile.id) if (profile := user.account.find()) else {}


def own_jobs(page: PageContext) -> Jobs:
    return jobs_of(page.user if page.student else None)


def discard(job: Job[Stage, Any] | None) -> None:
    """Stop it, and close its result in the background."""

    def close(job: Job[Stage, Any]) -> None:
        job.wait()
        if job.result and hasattr(job.result, "close"):
            job.result.close()

    if job:
        job.stop.set()
        threading.Thread(target=close, args=(job,), daemon=True).start()


def discard_all(jobs: Jobs) -> None:
    while jobs:
        discard(jobs.popitem()[1])


@st.cache_resource(max_entries=PEOPLE_AT_ONCE, ttl="6h", on_release=discard_all, show_spinner=False)
def _jobs(owner: int) -> Jobs:
    return {}


@st.fragment(run_every=0.4)
def draw_progress(
    page: PageContext, job: Job[Stage, Any], on_stop: Callable[[], None], label: str = "Stop"
) -> None:
    if not job.running:
        page.redraw()
    with row():
        st.progress(job.progress[0], "Stopping" if job.stop.is_set() else plain(job.progress[1]))
        st.button(label, key=f"stop {id(job)}", disabled=job.stop.is_set(), on_click=on_stop)


def start_import(
    page: PageContext, what: str, work: Callable[[Callable[[float], None]], None]
) -> bool:
    """True if it is done already. If not, it goes on in the sidebar."""
    jobs = own_jobs(page)
    if "import" in jobs and jobs["import"].running:
        raise ThreadglassError("Another import is still running. Wait for it, or stop it.")

    def run(job: Job[Stage, str]) -> str:
        work(lambda share: job.report((share, f"Importing {what}")))
        return f"Imported {what}."

    job = jobs["import"] = Job(run, (0.0, f"Importing {what}"))
    job.wait(QUICK_SECONDS)
    if job.problem:
        raise ThreadglassError(jobs.pop("import", job).problem)
    return not job.running


def draw_import(page: PageContext) -> None:
    jobs = own_jobs(page)
    if (job := jobs.get("import")) is None:
        return
    if job.running:
        draw_progress(page, job, job.stop.set)
    elif job.problem:
        st.error(f"The import failed. {plain(job.problem)}")
        button("Dismiss", lambda: discard(jobs.pop("import", None)), key="dismiss import")
    elif jobs.pop("import", None):
        st.toast(plain(job.result or "The import was stopped."))
