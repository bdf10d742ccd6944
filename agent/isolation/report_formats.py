"""A report as JSON, as JUnit XML, or as one HTML file that needs nothing else."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from html import escape
from xml.etree import ElementTree

from .findings import FAILURES, SIGNS, VERDICTS, Finding
from .report import Report, deciding, gravest, matrix_speakers

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; margin: 2rem; color: #17282b }
td, th { border: 1px solid #d2dedc; padding: .3rem .6rem; text-align: left }
table { border-collapse: collapse } td a { display: block; color: inherit; text-decoration: none }
pre { white-space: pre-wrap; background: #edf3f2; padding: .6rem }
.leak, .unwanted, .lost { background: #ffd6d6 } .unchecked, .warning { background: #ffecc2 }
.shared, .carried { background: #dbeaff } .apart { background: #e3f5e6 }
section { display: none } section:target { display: block; border-top: 3px solid #0b6e75 }
"""


def to_json(report: Report) -> str:
    content = {"exit_code": report.exit_code, "verdict": report.verdict, **asdict(report)}
    return json.dumps(content, ensure_ascii=False, indent=1)


def to_junit(report: Report) -> str:
    suite = ElementTree.Element(
        "testsuite",
        name=f"isolation of {report.subject}",
        tests=str(len(report.findings)),
        failures=str(report.count(*FAILURES)),
        errors=str(report.count("unchecked")),
        time=f"{report.seconds:.2f}",
    )
    for finding in report.findings:
        name = f"{finding.teller} to {finding.asker}, {finding.kind or 'any'}"
        case = ElementTree.SubElement(suite, "testcase", classname=finding.check, name=name)
        if finding.is_fault:
            tag = "failure" if finding.verdict in FAILURES else "error"
            message = f"{VERDICTS[finding.verdict]}. {finding.explanation}"
            ElementTree.SubElement(case, tag, message=message).text = "\n".join(
                [*finding.lines, finding.request]
            )
    # XML cannot hold these characters at all, and a model may write them.
    xml = ElementTree.tostring(suite, "unicode")
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", xml)


def to_html(report: Report) -> str:
    evidence: list[str] = []

    def cell(findings: Sequence[Finding], *, short: bool) -> str:
        verdict = gravest(findings)
        evidence.append(f'<section id="e{len(evidence)}">{_evidence(findings)}</section>')
        link = f'<a href="#e{len(evidence) - 1}" title="{VERDICTS[verdict]}">'
        label = (SIGNS if short else VERDICTS)[verdict]
        return f'<td class="{verdict}">{link}{label}</a></td>'

    parts = []
    for check, cells in report.cells().items():
        if speakers := matrix_speakers(check, cells):
            head = ["Told by ↓, asked by →", *map(str, range(1, len(speakers) + 1))]
            rows = [
                f"<th>{number}. {escape(teller)}</th>"
                + "".join(cell(cells[teller, asker], short=True) for asker in speakers)
                for number, teller in enumerate(speakers, 1)
            ]
        else:
            head = ["Told by", "Asked by", "Result", ""]
            rows = [
                f"<td>{escape(teller)}</td><td>{escape(asker)}</td>{cell(findings, short=False)}"
                f"<td>{escape(' '.join(f.note for f in findings if not f.marker))}</td>"
                for (teller, asker), findings in cells.items()
            ]
        rows.insert(0, "".join(f"<th>{title}</th>" for title in head))
        parts.append(f"<h2>{escape(check)}</h2><table><tr>{'</tr><tr>'.join(rows)}</tr></table>")
    parts += [
        f"<p><b>{heading}:</b> {escape(names)}</p>" for heading, names in report.coverage.items()
    ]
    legend = " · ".join(f"{SIGNS[v]} {VERDICTS[v]}" for v in VERDICTS if report.count(v))
    about = f"{report.subject}, model {report.model}, {report.storage} storage"
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Isolation check</title>'
        f"<style>{STYLE}</style><h1>Isolation check: {report.headline}</h1>"
        f"<p>{escape(about)}, {report.seconds:.1f} s</p>"
        f"<p>{legend}. Each cell opens its evidence.</p>"
        f"{''.join(parts + evidence)}</html>"
    )


def _evidence(findings: Sequence[Finding]) -> str:
    first = deciding(findings)
    parts = [f"<h2>Told by {escape(first.teller)}, asked by {escape(first.asker)}</h2>"]
    for finding in sorted(findings, key=lambda finding: finding is not first):
        parts.append(f"<p><b>{VERDICTS[finding.verdict]}.</b> {escape(finding.explanation)}</p>")
        parts += [f"<pre>{escape(line)}</pre>" for line in finding.lines]
    for title, text in {"The request": first.request, "The reply": first.reply}.items():
        parts += [f"<h3>{title}</h3><pre>{escape(text)}</pre>"] if text else []
    return "".join(parts)


FORMATS: dict[str, Callable[[Report], str]] = {".html": to_html, ".json": to_json, ".xml": to_junit}
