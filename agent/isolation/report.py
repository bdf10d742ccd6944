"""All the findings of one check, and what they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass

from .findings import FAILURES, VERDICTS, Finding, Verdict
from .matrix import MATRIX

Cells = dict[tuple[str, str], list[Finding]]  # by who told and who asked


@dataclass(frozen=True)
class Report:
    subject: str
    model: str
    storage: str
    seconds: float
    findings: Sequence[Finding]

    def count(self, *verdicts: Verdict) -> int:
        return sum(finding.verdict in verdicts for finding in self.findings)

    @property
    def exit_code(self) -> int:
        if self.count(*FAILURES):
            return 1
        return 2 if self.count("unchecked") or not self.findings else 0

    @property
    def headline(self) -> str:
        counts = [f"{VERDICTS[v].lower()}: {self.count(v)}" for v in VERDICTS if self.count(v)]
        return f"{('Passed', 'Failed', 'Incomplete')[self.exit_code]} ({', '.join(counts)})"

    def cells(self) -> dict[str, Cells]:
        """By check, then by who told and who asked."""
        grouped: dict[str, Cells] = {}
        for finding in self.findings:
            cells = grouped.setdefault(finding.check, {})
            cells.setdefault((finding.teller, finding.asker), []).append(finding)
        return grouped


def gravest(findings: Sequence[Finding]) -> Verdict:
    return deciding(findings).verdict


def deciding(findings: Sequence[Finding]) -> Finding:
    """The one whose evidence a cell shows."""
    return min(findings, key=lambda finding: list(VERDICTS).index(finding.verdict))


def matrix_speakers(check: str, cells: Cells) -> list[str]:
    """The rows and columns, if these cells make a whole matrix."""
    speakers = list(dict.fromkeys(teller for teller, _ in cells))
    return speakers if check == MATRIX and len(cells) == len(speakers) ** 2 else []
