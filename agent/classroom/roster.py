"""Who is in a class, and how far each has come in the lessons."""

import time
from dataclasses import dataclass

from ..lessons.lesson import all_lessons
from ..lessons.progress import progress_of
from ..text.safe_csv import to_csv
from .classes import Class
from .sign_in import SEEN_EVERY_SECONDS
from .students import Student, Students


@dataclass(frozen=True)
class StudentProgress:
    student: Student
    steps: dict[str, list[bool]]  # by lesson: whether each step done was predicted rightly

    @property
    def is_here(self) -> bool:
        return abs(time.time() - self.student.seen_at) < 3 * SEEN_EVERY_SECONDS

    @property
    def finished(self) -> int:
        lessons = all_lessons().items()
        return sum(len(self.steps.get(name, ())) >= len(lesson.steps) for name, lesson in lessons)

    @property
    def predictions(self) -> list[bool]:
        return [right for steps in self.steps.values() for right in steps]


def roster(students: Students, group: Class) -> list[StudentProgress]:
    return [StudentProgress(each, progress_of(students.user(each))) for each in students.of(group)]


def roster_csv(progress: list[StudentProgress]) -> str:
    """A lesson's column has the number of its steps that are done."""
    lessons = all_lessons()
    header = ["name", "last seen (UTC)", "lessons done", "right predictions", "predictions"]
    header += [f"{name} (of {len(lesson.steps)})" for name, lesson in lessons.items()]
    rows = [
        [
            each.student.name,
            time.strftime("%Y-%m-%d %H:%M", time.gmtime(each.student.seen_at)),
            *(each.finished, sum(each.predictions), len(each.predictions)),
            *(len(each.steps.get(name, ())) for name in lessons),
        ]
        for each in progress
    ]
    return to_csv([header, *rows])
