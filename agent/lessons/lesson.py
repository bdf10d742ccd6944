"""What a lesson is made of. Each file in `course/` defines one, as `LESSON`."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .sandbox import Sandbox

YES_NO = ("Yes", "No")


@dataclass(frozen=True)
class Step:
    question: str
    run: Callable[[Sandbox], bool | str]  # returns the answer; True and False stand for Yes and No
    usual: str  # the answer with the practice model; a test checks it
    why: str
    source: Sequence[Any]  # the functions or classes responsible
    choices: Sequence[str] = YES_NO


@dataclass(frozen=True)
class Lesson:
    title: str
    idea: str
    steps: Sequence[Step]


@cache
def all_lessons() -> dict[str, Lesson]:
    """By address, in the order of their files: `03_thread_isolation.py` is `thread-isolation`."""
    files = sorted(Path(__file__).with_name("course").glob("[0-9]*.py"))
    modules = {f.stem: importlib.import_module(f".course.{f.stem}", __package__) for f in files}
    return {stem.partition("_")[2].replace("_", "-"): m.LESSON for stem, m in modules.items()}
