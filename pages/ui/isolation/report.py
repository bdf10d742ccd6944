"""A finished check: its matrix, each cell's evidence, and the downloads."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from threadglass.agent.isolation.broken_setups import LEAKS
from threadglass.agent.isolation.findings import SIGNS, VERDICTS, Finding
from threadglass.agent.isolation.report import Cells, Report, deciding, gravest, matrix_speakers
from threadglass.agent.isolation.report_formats import FORMATS

from ..common.dialogs import dialog
from ..common.markdown import plain
from ..common.source_code import draw_source_code

COLOURS = {
    "leak": "red",
    "unwanted": "red",
    "lost": "red",
    "unchecked": "orange",
    "shared": "violet",
    "carried": "blue",
    "apart": "green",
}


def draw_report(report: Report, leak: str | None) -> None:
    (st.success, st.error, st.warning)[report.exit_code](
        f"{plain(report.subject)}: {report.headline}"
    )
    if leak:
        with st.expander("The mistake, and its fix", type="compact"):
            st.markdown(plain(LEAKS[leak].story))
            sources = {"The mistake": LEAKS[leak].mistake, "What the app does": LEAKS[leak].fix}
            for column, (title, code) in zip(st.columns(2), sources.items(), strict=True):
                with column:
                    st.markdown(f"**{title}**")
                    draw_source_code(code)
    for number, (check, cells) in enumerate(report.cells().items()):
        if speakers := matrix_speakers(check, cells):
            _draw_matrix(speakers, cells)
            continue
        decided = deciding([finding for findings in cells.values() for finding in findings])
        worst, is_fault = decided.verdict, decided.is_fault
        verdict = (
            f":{COLOURS[worst]}-badge[{VERDICTS[worst]}]" if is_fault else ":green-badge[Passed]"
        )
        with st.expander(f"{plain(check)} {verdict}", type="compact"):
            _draw_pairs(cells, str(number))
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


def _draw_pairs(cells: Cells, key: str) -> None:
    with st.container(gap=None, key=f"rows-check-{key}"):
        for (teller, asker), findings in cells.items():
            sign = f":{COLOURS[gravest(findings)]}-badge[{VERDICTS[gravest(findings)]}]"
            st.button(
                f"{sign} {plain(teller)} → {plain(asker)}",
                repr((key, teller, asker)),
                type="tertiary",
                on_click=_show_evidence,
                args=(findings,),
            )


def _draw_matrix(speakers: list[str], cells: Cells) -> None:
    # In words too, since a small screen shows only a corner of the matrix.
    if faults := {pair: found for pair, found in cells.items() if deciding(found).is_fault}:
        with st.expander(
            f"Who reached whom: the {len(faults):,} red cells, as a list", type="compact"
        ):
            _draw_pairs(faults, "faults")
    legend = " ".join(
        f":{COLOURS[v]}-badge[{SIGNS[v]} {words}]"
        for v, words in VERDICTS.items()
        if v not in ("unchecked", "unwanted")
    )
    st.markdown(f"{legend} :small[:gray[Each cell opens its evidence.]]")
    with st.container(gap="xxsmall", key="matrix"):
        with st.container(horizontal=True, gap="xxsmall", wrap=False):
            st.caption("Told by ↓ · asked by →", width=270)
            for number in range(len(speakers)):
                st.caption(str(number + 1), width=40, text_alignment="center")
        for row, teller in enumerate(speakers):
            with st.container(
                horizontal=True, gap="xxsmall", wrap=False, vertical_alignment="center"
            ):
                st.markdown(f":small[**{row + 1}** {plain(teller)}]", width=270, wrap=False)
                for column, asker in enumerate(speakers):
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
    for finding in sorted(findings, key=lambda finding: finding is not first):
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
