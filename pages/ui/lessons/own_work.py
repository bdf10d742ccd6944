"""How one's exercises stand: as checked on this computer, or as handed in on a shared server."""

from concurrent.futures import Future, wait
from pathlib import Path

import streamlit as st

from threadglass.agent.exercises.checker import version_of
from threadglass.agent.exercises.hand_in import handed_in
from threadglass.agent.exercises.outcome import Outcome
from threadglass.agent.exercises.report import make_report
from threadglass.agent.exercises.student_folder import is_begun

from ...server.course import exercises, own_folder, shared_checker
from ..common import PageContext

QUICK_SECONDS = 0.5  # a check that takes less shows its result without a sign of waiting


class OwnWork:
    def __init__(self, page: PageContext) -> None:
        self.folder, self._user = own_folder(), page.user
        self._versions = self._saved()
        begun = [
            n for n, each in exercises().items() if self.folder and is_begun(each, self.folder)
        ]
        self._checks: dict[str, Future[Outcome]] = {}
        shown = st.query_params.get("exercise", "")
        for name in [shown] * (shown in exercises() and bool(self.folder)) + begun:
            self._checks[name] = self._check(name)
        wait(self._checks.values(), QUICK_SECONDS)
        self._done = {name for name, check in self._checks.items() if check.done()}

    def file(self, name: str) -> Path:
        return (self.folder or Path()) / exercises()[name].file_name

    def outcome(self, name: str) -> Outcome | None:
        """None while it is being checked."""
        return self._checks[name].result() if name in self._done else None

    def passed(self, wait: bool = False) -> list[str]:
        if self.folder is None:
            marks = report.exercises if (report := handed_in(self._user)) else {}
            return [name for name in exercises() if name in marks and marks[name].is_full]
        known = self._checks if wait else self._done
        return [name for name in known if self._checks[name].result().passed]

    def check_again(self, name: str) -> None:
        shared_checker().forget(self.file(name))

    def report(self) -> str:
        checks = {name: self._check(name) for name in exercises()}
        return make_report({n: c.result() for n, c in checks.items()}).model_dump_json(indent=1)

    def has_changed(self) -> bool:
        """Whether the page is out of date."""
        done = {name for name, check in self._checks.items() if check.done()}
        return (own_folder(), self._saved(), done) != (self.folder, self._versions, self._done)

    def _saved(self) -> list[object]:
        return [version_of(self.file(name)) for name in exercises()] if self.folder else []

    def _check(self, name: str) -> Future[Outcome]:
        return shared_checker().check(exercises()[name], self.file(name))
