"""What a lesson is made of. Each numbered file in `course/` defines one, as `LESSON`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import Any

from ..errors import InputError
from .course_files import numbered, run_course_file
from .sandbox import Sandbox

YES_NO = ("Yes", "No")


@dataclass
class CodeStep:
    """A few lines of plain LangGraph, like a notebook's cell. The student reads the very text that
    is run, and predicts the value of its last line."""

    question: str
    code: str
    choices: Sequence[str]
    usual: str  # the answer with the practice model; a test checks it
    why: str

    def __post_init__(self) -> None:
        self.code = dedent(self.code).strip()

    def run(self, box: Sandbox) -> object:
        return box.run_code(self.code)


@dataclass(frozen=True)
class Step:
    """An experiment on this app's own agent."""

    question: str
    run: Callable[[Sandbox], bool | str]  # returns the answer; True and False stand for Yes and No
    usual: str
    why: str
    source: Sequence[Any]  # the functions or classes responsible
    choices: Sequence[str] = YES_NO


@dataclass
class Lesson:
    title: str
    idea: str
    steps: Sequence[CodeStep | Step]
    setup: str = ""  # code that runs before the first step, with its imports at the top

    def __post_init__(self) -> None:
        self.setup = dedent(self.setup).strip()

    def program(self, steps: int) -> str:
        """The code up to this many steps, as a file that runs by itself."""
        cells = [step.code for step in self.steps[:steps] if isinstance(step, CodeStep)]
        return "\n\n".join([PRELUDE, self.setup, *cells]) + "\n"


# What the sandbox gives a lesson's code, as a program of one's own would make it.
PRELUDE = """\
from pathlib import Path

from threadglass import PracticeEmbeddings, PracticeModel

model, embeddings, folder = PracticeModel(), PracticeEmbeddings(), Path()"""


@cache
def all_lessons(course: Path | None = None) -> dict[str, Lesson]:
    """By address, in order. `course` is a teacher's folder."""
    files = numbered(Path(__file__).with_name("course"), course, "*.py")
    return {name: _read(file) for name, file in files.items()}


def _read(file: Path) -> Lesson:
    lesson = getattr(run_course_file(file, f"{__package__}.course"), "LESSON", None)
    if not isinstance(lesson, Lesson) or not lesson.steps:
        raise InputError(f"{file} should set LESSON to a Lesson with at least one step.")
    for number, step in enumerate(lesson.steps, 1):
        if step.usual not in step.choices or len({*step.choices}) < len(step.choices):
            raise InputError(
                f"In step {number} of {file}, the choices must differ, and include `usual`."
            )
    return lesson
