"""All the findings of one check, and what they add up to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ..text.html_table import html_table
from .findings import FAILURES, VERDICTS, Finding, Verdict
from .matrix import MATRIX

PAIRS_SHOWN, NAMES_SHOWN = 6, 12
Cells = dict[tuple[str, str], list[Finding]]  # by who told and who asked


@dataclass(frozen=True, repr=False)
class Report:
    subject: str
    model: str
    storage: str
    seconds: float
    findings: Sequence[Finding]
    # For a graph of your own: how often each node ran, and the namespaces that it used.
    nodes: Mapping[str, int] = field(default_factory=dict)
    read: Sequence[str] = ()
    written: Sequence[str] = ()

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Report":
        known: Any = {each.name: data[each.name] for each in fields(cls) if each.name in data}
        return cls(**known | {"findings": [Finding(**finding) for finding in data["findings"]]})

    def count(self, *verdicts: Verdict) -> int:
        return sum(finding.verdict in verdicts for finding in self.findings)

    @property
    def exit_code(self) -> int:
        if self.count(*FAILURES):
            return 1
        return 2 if self.count("unchecked") or not self.findings else 0

    @property
    def verdict(self) -> str:
        return ("Passed", "Failed", "Incomplete")[self.exit_code]

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def leaks(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == "leak"]

    @property
    def headline(self) -> str:
        counts = [f"{VERDICTS[v].lower()}: {self.count(v)}" for v in VERDICTS if self.count(v)]
        return f"{self.verdict} ({', '.join(counts)})"

    @property
    def coverage(self) -> dict[str, str]:
        """In words, by heading."""
        if not self.nodes:
            return {}
        lists = {
            "Nodes that ran": [node for node, runs in self.nodes.items() if runs],
            "Nodes that did not run": [node for node, runs in self.nodes.items() if not runs],
            "Namespaces read": self.read,
            "Namespaces written": self.written,
        }
        return {
            heading: ", ".join(names[:NAMES_SHOWN]) + (", …" if names[NAMES_SHOWN:] else "")
            or "none"
            for heading, names in lists.items()
            if names or "not" not in heading
        }

    def ignoring_forgetting(self) -> "Report":
        """What was forgotten becomes a warning."""
        findings = [
            replace(f, verdict="warning", marker="", note=f.explanation)
            if f.verdict == "lost"
            else f
            for f in self.findings
        ]
        return replace(self, findings=findings)

    def cells(self) -> dict[str, Cells]:
        """By check, then by who told and who asked."""
        grouped: dict[str, Cells] = {}
        for finding in self.findings:
            cells = grouped.setdefault(finding.check, {})
            cells.setdefault((finding.teller, finding.asker), []).append(finding)
        return grouped

    def __bool__(self) -> bool:
        return self.passed  # or `assert report` could never fail

    def __repr__(self) -> str:
        """The verdict first, since pytest cuts a long text short."""
        return f"{self.subject}: {self.headline}\n{self.details()}"

    def _repr_html_(self) -> str:
        """For a notebook."""
        rows = []
        for check in dict.fromkeys(finding.check for finding in self.findings):
            noted = [f for f in self.findings if f.check == check and f.is_noteworthy]
            worst = [f for f in noted if f.verdict == gravest(noted)]
            evidence = "\n".join(line.strip() for line in _evidence(worst))
            rows.append((check, VERDICTS[gravest(noted)] if noted else "Passed", evidence))
        return html_table(f"{self.subject}: {self.headline}", ["Part", "Result", "Evidence"], rows)

    def details(self) -> str:
        """Each part with its result, and the evidence for all that went wrong."""
        lines = []
        for check in dict.fromkeys(finding.check for finding in self.findings):
            noted = [f for f in self.findings if f.check == check and f.is_noteworthy]
            lines.append(f"{VERDICTS[gravest(noted)] if noted else 'ok':<24}{check}")
            for verdict in VERDICTS:
                lines += _evidence([finding for finding in noted if finding.verdict == verdict])
        return "\n".join(
            lines + [f"{heading}: {names}" for heading, names in self.coverage.items()]
        )


def _evidence(findings: Sequence[Finding]) -> Iterator[str]:
    """One fault shows between many pairs of speakers, so only the first is told in full."""
    pairs = [finding for finding in findings if finding.marker]
    for finding in [f for f in findings if not f.marker] + pairs[:1]:
        who = f", {finding.teller} -> {finding.asker}" if finding.marker else ""
        yield f"  {VERDICTS[finding.verdict]}{who}: {finding.explanation}"
        yield from (f"    {line}" for line in finding.lines[:2])
    if more := [*dict.fromkeys(f"{finding.teller} -> {finding.asker}" for finding in pairs[1:])]:
        rest = f" and {len(more) - PAIRS_SHOWN:,} more" if more[PAIRS_SHOWN:] else ""
        yield f"  Also {'; '.join(more[:PAIRS_SHOWN])}{rest}. An HTML report shows each."


def gravest(findings: Sequence[Finding]) -> Verdict:
    return deciding(findings).verdict


def deciding(findings: Sequence[Finding]) -> Finding:
    """The one whose evidence a cell shows."""
    return min(findings, key=lambda finding: list(VERDICTS).index(finding.verdict))


def matrix_speakers(check: str, cells: Cells) -> list[str]:
    """The rows and columns, if these cells make a whole matrix."""
    speakers = list(dict.fromkeys(teller for teller, _ in cells))
    return speakers if check == MATRIX and len(cells) == len(speakers) ** 2 else []
