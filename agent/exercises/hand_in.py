"""The report that a student has handed in on the class server. Only its numbers are kept."""

from ..workspace.user import User
from .report import ExerciseReport

_NAME = "handed in"


def hand_in(user: User, report: ExerciseReport) -> None:
    """It replaces any earlier one."""
    user.page_state.set(_NAME, report.model_dump())


def handed_in(user: User) -> ExerciseReport | None:
    saved = user.page_state.get(_NAME)
    return ExerciseReport.model_validate(saved) if saved else None
