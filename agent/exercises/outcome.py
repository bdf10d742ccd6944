"""What the checks of one exercise found."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Outcome:
    checks: dict[str, str | None] = field(default_factory=dict)  # why each failed, or None
    problem: str | None = None  # why the file could not be run at all
    printed: str = ""

    @property
    def passed(self) -> bool:
        return self.problem is None and self.count == len(self.checks) > 0

    @property
    def count(self) -> int:
        """Of the checks that passed."""
        return sum(reason is None for reason in self.checks.values())
