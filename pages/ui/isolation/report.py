"""A finished check: its matrix, each cell's evidence, and the downloads."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from threadglass.agent.isolation.broken_setups import LEAKS
from threadglass.agent.isolation.findings import SIGNS, VERDICTS, Finding, Verdict
from threadglass.agent.isolation.report import Cells, Report, deciding, gravest, matrix_speakers
from threadglass.agent.isolation.report_formats import FORMATS

from ..common import button, dialog, download, plain, row
from ..common.source_code import draw_source_code

COLOURS = {
    "leak": "red",
    "unwanted": "red",
    "lost": "red",
    "unchecked": "orange",
    "warning": "yellow",
    "shared": "violet",
    "carried": "blue",
    "apart": "green",
}


def draw_report(report: Report, leak: str | None) -> None:
    banner = (st.success, st.error, st.warning)[report.exit_code]
    banner(f"{plain(report.subject)}: {report.headline}")
    if leak:
        with st.expander("The mistake, and its fix", type="compact"):
            st.markdown(plain(LEAKS[leak].story))
            sources = {"The mistake": LEAKS[leak].mistake, "What the app does": LEAKS[leak].fix}
            for column, (title, code) in zip(st.columns(2), sources.items(), strict=True):
                with column:
                    st.markdown(f"**{title}**")
                    draw_source_code(code)
    _draw_causes(report)
    failed = {finding.check for finding in report.findings if finding.is_fault}
    parts = sorted(report.cells().items(), key=lambda part: part[0] not in failed)
    for number, (check, cells) in enumerate(parts):
        if not any(
            f.marker or f.verdict == "apart" or f.request for each in cells.values() for f in each
        ):
            continue  # it has only notes, which are shown above
        if speakers := matrix_speakers(check, cells):
            _draw_matrix(speakers, cells)
            continue
        decided = deciding([finding for findings in cells.values() for finding in findings])
        verdict = _badge(decided.verdict) if decided.is_fault else ":green-badge[Passed]"
        with st.expander(f"{plain(check)} {verdict}", type="compact"):
            _draw_pairs(cells, str(number))
    if report.coverage:
        st.markdown("  \n".join(f"**{h}:** {plain(names)}" for h, names in report.coverage.items()))
    with row():
        for name, suffix in {"HTML": ".html", "JSON": ".json", "JUnit XML": ".xml"}.items():
            content = partial(FORMATS[suffix], report)
            download(name, content, f"isolation{suffix}", icon=":material/download:")
        about = f"Model {plain(report.model)} · {report.storage} storage · {report.seconds:.1f} s"
        st.caption(about, width="content")


def _draw_causes(report: Report) -> None:
    """The first leak with a known cause, and all that concerns no cell."""
    explained = [finding for finding in report.leaks if finding.marker and finding.note]
    notes = [f for f in report.findings if f.is_noteworthy and not (f.marker or f.request)]
    for finding in sorted(explained[:1] + notes, key=lambda f: [*VERDICTS].index(f.verdict)):
        st.markdown(f"{_badge(finding.verdict)} {plain(finding.note)}")


def _badge(verdict: Verdict) -> str:
    return f":{COLOURS[verdict]}-badge[{VERDICTS[verdict]}]"


def _draw_pairs(cells: Cells, key: str) -> None:
    with st.container(gap=None, key=f"rows-check-{key}"):
        for (teller, asker), findings in cells.items():
            label = f"{_badge(gravest(findings))} {plain(teller)} → {plain(asker)}"
            button(label, _show_evidence, findings, key=repr((key, teller, asker)), type="tertiary")


def _draw_matrix(speakers: list[str], cells: Cells) -> None:
    # In words too, since a small screen shows only a corner of the matrix.
    if faults := {pair: found for pair, found in cells.items() if deciding(found).is_fault}:
        label = f"Who reached whom: the red cells as a list ({len(faults):,})"
        with st.expander(label, type="compact"):
            _draw_pairs(faults, "faults")
    legend = " ".join(
        f":{COLOURS[v]}-badge[{SIGNS[v]} {words}]"
        for v, words in VERDICTS.items()
        if v not in ("unchecked", "unwanted", "warning")
    )
    st.markdown(f"{legend} :small[:gray[Each cell opens its evidence.]]")
    with st.container(gap="xxsmall", key="matrix"):
        with st.container(horizontal=True, gap="xxsmall", wrap=False):
            st.caption("Told by ↓ · asked by →", width=270)
            for number in range(len(speakers)):
                st.caption(str(number + 1), width=40, text_alignment="center")
        for line, teller in enumerate(speakers):
            with row(gap="xxsmall", wrap=False):
                st.markdown(f":small[**{line + 1}** {plain(teller)}]", width=270, wrap=False)
                for column, asker in enumerate(speakers):
                    verdict = gravest(found := cells[teller, asker])
                    key = f"cell-{verdict}-{line}-{column}"
                    button(SIGNS[verdict], _show_evidence, found, key=key, size="small", width=40)


@dialog("Evidence", width="large")
def _show_evidence(findings: Sequence[Finding]) -> None:
    first = deciding(findings)
    st.markdown(f"Told by **{plain(first.teller)}**, asked by **{plain(first.asker)}**")
    for finding in sorted(findings, key=lambda finding: finding is not first):
        st.markdown(f"{_badge(finding.verdict)} {plain(finding.explanation)}")
        if finding.lines and (finding is first or finding.is_fault):
            st.code("\n".join(finding.lines), None, wrap_lines=True)
    for title, text in {"The whole request": first.request, "The reply": first.reply}.items():
        if text:
            with st.expander(title, type="compact"):
                st.code(text, None, wrap_lines=True)
