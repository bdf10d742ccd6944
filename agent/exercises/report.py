"""The file that a student hands in. Anyone can edit it, so it counts only as their own word."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from ..errors import InputError
from ..text.read_file import read_text
from .outcome import Outcome

MAX_REPORT_BYTES = 1_000_000
Name = Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]


class Mark(BaseModel):
    passed: int = Field(ge=0, le=1000)
    checks: int = Field(ge=0, le=1000)

    @property
    def is_full(self) -> bool:
        return self.passed == self.checks > 0

    def __str__(self) -> str:
        """Not "2/3", which a spreadsheet takes for a date."""
        return (
            "passed" if self.is_full else f"{self.passed} of {self.checks}" if self.checks else ""
        )


class ExerciseReport(BaseModel):
    format: Literal["threadglass-exercises"]
    version: Literal[1]
    exercises: dict[Name, Mark] = Field(max_length=1000)

    def passed(self, names: Mapping[str, object]) -> int:
        """How many of the course's exercises."""
        return sum(mark.is_full for name, mark in self.exercises.items() if name in names)


def make_report(outcomes: Mapping[str, Outcome]) -> ExerciseReport:
    marks = {name: Mark(passed=o.count, checks=len(o.checks)) for name, o in outcomes.items()}
    return ExerciseReport(format="threadglass-exercises", version=1, exercises=marks)


def read_report(data: bytes) -> ExerciseReport:
    try:
        return ExerciseReport.model_validate_json(read_text("The report", data, MAX_REPORT_BYTES))
    except ValidationError:
        raise InputError(
            "This is not a report. Make one with: exercises check --report report.json"
        ) from None
