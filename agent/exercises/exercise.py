"""An exercise is three files of one name, in `course/` or in a teacher's folder.

`starters/06_router.py` is what the student gets, and its docstring is the task. The file in
`solutions/` passes. The one in `checks/` has the `check_…` functions, `HINTS` and `LESSON`.
"""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..errors import InputError, NotFoundError
from ..lessons.course_files import numbered, read_source, run_course_file

SECONDS = 20  # for all the checks of one exercise, unless their file sets SECONDS


@dataclass(frozen=True)
class Exercise:
    course: Path
    file_name: str

    @property
    def number(self) -> int:
        return int(self.file_name.replace("-", "_").partition("_")[0])

    @cached_property
    def starter(self) -> str:
        return read_source(self.course / "starters" / self.file_name)

    @cached_property
    def solution(self) -> str:
        file = self.course / "solutions" / self.file_name
        return read_source(file) if file.is_file() else ""

    @property
    def title(self) -> str:
        return self._docstring.partition("\n")[0].rstrip(".") or self.file_name

    @property
    def task(self) -> str:
        """Markdown."""
        return self._docstring.partition("\n")[2].strip()

    @property
    def checks(self) -> dict[str, Callable[[Any], object]]:
        """By what each asks for, which is its docstring. `CHECKS` may list them instead."""
        names = self._check_file
        own = [
            check
            for name, check in names.items()
            if name.startswith("check_") and getattr(check, "__module__", "") == names["__name__"]
        ]
        if not (checks := names.get("CHECKS", own)):
            raise InputError(f"checks/{self.file_name} has no function called check_….")
        labels = [" ".join((each.__doc__ or each.__name__).split()) for each in checks]
        if len({*labels}) < len(labels):
            raise InputError(f"Two functions in checks/{self.file_name} have the same docstring.")
        return dict(zip(labels, checks, strict=True))

    @property
    def hints(self) -> list[str]:
        hints = self._check_file.get("HINTS", ())
        return [hints] if isinstance(hints, str) else [*map(str, hints)]

    @property
    def lesson(self) -> str | None:
        return self._check_file.get("LESSON")

    @property
    def seconds(self) -> float:
        return float(self._check_file.get("SECONDS", SECONDS))

    @cached_property
    def _check_file(self) -> dict[str, Any]:
        """Run only when needed, since it imports LangGraph."""
        return vars(run_course_file(self.course / "checks" / self.file_name))

    @cached_property
    def _docstring(self) -> str:
        # A starter need not be valid Python below its task.
        head = '"""'.join([*self.starter.split('"""')[:2], ""])
        try:
            return ast.get_docstring(ast.parse(head)) or ""
        except SyntaxError:
            return ""


@cache
def all_exercises(course: Path | None = None) -> dict[str, Exercise]:
    """By name, in order. `course` is a teacher's folder."""
    files = numbered(Path(__file__).with_name("course"), course, "starters/*.py")
    for file in files.values():
        if not (checks := file.parents[1] / "checks" / file.name).is_file():
            raise InputError(f"An exercise has a starter and no checks: there is no {checks}.")
    return {name: Exercise(file.parents[1], file.name) for name, file in files.items()}


def find_exercise(exercises: Mapping[str, Exercise], wanted: str) -> str:
    """Its name, from that name, its number or its file."""
    text = Path(wanted).stem.lower().replace("_", "-").lstrip("0")
    for name, exercise in exercises.items():
        if text in (name, str(exercise.number), f"{exercise.number}-{name}"):
            return name
    raise NotFoundError(f"There is no exercise {wanted}. There are: {', '.join(exercises)}.")
