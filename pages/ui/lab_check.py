"""Runs the isolation check in the background, and shows its matrix."""

import threading
from collections.abc import Sequence
from functools import partial

import streamlit as st

from agent.errors import ThreadglassError
from agent.isolation.check import check_app
from agent.isolation.findings import SIGNS, VERDICTS, Finding, Report, deciding, gravest
from agent.isolation.formats import FORMATS
from agent.isolation.leaks import LEAKS
from agent.isolation.matrix import MATRIX
from agent.isolation.scenario import Scenario, read_scenario
from agent.settings import Settings
from agent.workspace import Workspace

from .dialogs import dialog
from .model_choice import pick_scratch_model
from .session import Visit
from .source_code import draw_source_code
from .text import plain

COLOURS = {
    "leak": "red",
    "unwanted": "red",
    "lost": "red",
    "unchecked": "orange",
    "shared": "violet",
    "carried": "blue",
    "apart": "green",
}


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
        _draw_report(job.report, job.leak)


@st.fragment(run_every=0.4)
def _draw_progress(job: CheckJob) -> None:
    if not job.thread.is_alive():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.progress[0], plain(job.progress[1]))
        st.button("Cancel", disabled=job.cancelled, on_click=setattr, args=(job, "cancelled", True))


def _draw_report(report: Report, leak: str | None) -> None:
    (st.success, st.error, st.warning)[report.exit_code](
        f"{plain(report.subject)}: {report.headline}"
    )
    if leak:
        with st.expander("The mistake, and its fix"):
            st.markdown(plain(LEAKS[leak].story))
            for title, code in (
                ("The mistake", LEAKS[leak].mistake),
                ("What the app does", LEAKS[leak].fix),
            ):
                st.markdown(f"**{title}**")
                draw_source_code(code)
    for number, (check, cells) in enumerate(report.cells().items()):
        seats = list(dict.fromkeys(teller for teller, _ in cells))
        if check == MATRIX and len(cells) == len(seats) ** 2:
            _draw_matrix(seats, cells)
            continue
        decided = deciding([finding for findings in cells.values() for finding in findings])
        worst, is_fault = decided.verdict, decided.is_fault
        verdict = (
            f":{COLOURS[worst]}-badge[{VERDICTS[worst]}]" if is_fault else ":green-badge[Passed]"
        )
        with (
            st.expander(f"{plain(check)} {verdict}", type="compact"),
            st.container(gap=None, key=f"rows-check-{number}"),
        ):
            for (teller, asker), findings in cells.items():
                sign = f":{COLOURS[gravest(findings)]}-badge[{VERDICTS[gravest(findings)]}]"
                label = f"{sign} {plain(teller)} → {plain(asker)}"
                st.button(
                    label,
                    repr((check, teller, asker)),
                    type="tertiary",
                    on_click=_show_evidence,
                    args=(findings,),
                )
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, suffix in {"HTML": ".html", "JSON": ".json", "JUnit XML": ".xml"}.items():
            st.download_button(
                name,
                partial(FORMATS[suffix], report),
                f"isolation{suffix}",
                icon=":material/download:",
                on_click="ignore",
            )
        st.caption(
            f"Model {plain(report.model)} · {report.storage} storage · {report.seconds:.1f} s",
            width="content",
        )


def _draw_matrix(seats: list[str], cells: dict[tuple[str, str], list[Finding]]) -> None:
    legend = " ".join(
        f":{COLOURS[v]}-badge[{SIGNS[v]} {words}]"
        for v, words in VERDICTS.items()
        if v not in ("unchecked", "unwanted")
    )
    st.markdown(f"{legend} :small[:gray[Each cell opens its evidence.]]")
    with st.container(gap="xxsmall", key="matrix"):
        with st.container(horizontal=True, gap="xxsmall", wrap=False):
            st.caption("Told by ↓ · asked by →", width=270)
            for number in range(len(seats)):
                st.caption(str(number + 1), width=40, text_alignment="center")
        for row, teller in enumerate(seats):
            with st.container(
                horizontal=True, gap="xxsmall", wrap=False, vertical_alignment="center"
            ):
                st.markdown(f":small[**{row + 1}** {plain(teller)}]", width=270, wrap=False)
                for column, asker in enumerate(seats):
                    verdict = gravest(cells[teller, asker])
                    st.button(
                        SIGNS[verdict],
                        f"cell-{verdict}-{row}-{column}",
                        size="small",
                        width=40,
                        on_click=_show_evidence,
                        args=(cells[teller, asker],),
                    )


@dialog("Evidence", width="large")
def _show_evidence(findings: Sequence[Finding]) -> None:
    first = deciding(findings)
    st.markdown(f"Told by **{plain(first.teller)}**, asked by **{plain(first.asker)}**")
    for finding in findings:
        st.markdown(
            f":{COLOURS[finding.verdict]}-badge[{VERDICTS[finding.verdict]}] "
            f"{plain(finding.explanation)}"
        )
    if first.lines:
        st.caption("Where the marker stands in the request")
        st.code("\n".join(dict.fromkeys(first.lines)), None, wrap_lines=True)
    if first.request:
        st.caption("The request that the asker's model received")
        st.code(first.request, None, wrap_lines=True)
        st.caption("Its reply, which proves nothing either way")
        st.code(first.reply, None, wrap_lines=True)
