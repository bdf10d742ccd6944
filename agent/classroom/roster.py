"""Who is in a class, where each is in the course, and how the class predicted."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ..exercises.hand_in import handed_in
from ..exercises.report import ExerciseReport
from ..lessons.lesson import Lesson
from ..lessons.progress import StepDone, by_lesson, finished_lessons, steps_done
from ..text.safe_csv import to_csv
from .classes import Class
from .sign_in import SEEN_EVERY_SECONDS
from .students import Student, Students

Lessons = Mapping[str, Lesson]


@dataclass(frozen=True)
class StudentProgress:
    student: Student
    steps: list[StepDone]  # the latest last
    report: ExerciseReport | None  # their own word on the exercises

    @property
    def is_here(self) -> bool:
        return abs(time.time() - self.student.seen_at) < 3 * SEEN_EVERY_SECONDS

    @property
    def predictions(self) -> list[bool]:
        return [step.foresaw for step in self.steps]

    def finished(self, lessons: Lessons) -> int:
        return len(finished_lessons(self.steps, lessons))

    def place(self, lessons: Lessons) -> str:
        """Where their latest step has taken them."""
        last = next((step for step in reversed(self.steps) if step.lesson in lessons), None)
        if last is None:
            return "Not begun"
        number, count = [*lessons].index(last.lesson) + 1, len(lessons[last.lesson].steps)
        if last.step + 1 >= count:
            return f"Has finished lesson {number}"
        return f"In lesson {number}, at step {last.step + 2}"


def roster(students: Students, group: Class) -> list[StudentProgress]:
    users = [(each, students.user(each)) for each in students.of(group)]
    return [StudentProgress(each, steps_done(user), handed_in(user)) for each, user in users]


def count_predictions(progress: list[StudentProgress], lesson: str, step: int) -> Counter[str]:
    steps = (done for each in progress for done in each.steps if done[:2] == (lesson, step))
    return Counter(done.prediction for done in steps if done.prediction is not None)


def roster_csv(
    progress: list[StudentProgress], lessons: Lessons, exercises: Mapping[str, object]
) -> str:
    """A lesson's column has the number of its steps that are done."""
    header = ["name", "last seen (UTC)", "lessons done", "right predictions", "predictions"]
    header += [f"{name} (of {len(lesson.steps)})" for name, lesson in lessons.items()]
    header += ["place", "exercises passed (self-reported)"]
    header += [f"exercise {name} (self-reported)" for name in exercises]
    rows = []
    for each in progress:
        done, marks = by_lesson(each.steps), each.report.exercises if each.report else {}
        seen = time.strftime("%Y-%m-%d %H:%M", time.gmtime(each.student.seen_at))
        row: list[object] = [each.student.name, seen, each.finished(lessons)]
        row += [sum(each.predictions), len(each.predictions)]
        row += [len(done.get(name, ())) for name in lessons]
        row += [each.place(lessons), each.report.passed(exercises) if each.report else ""]
        rows.append(row + [marks.get(name, "") for name in exercises])
    return to_csv([header, *rows])
