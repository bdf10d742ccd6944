"""Finds the numbered files of the course: ours, and a teacher's in THREADGLASS_COURSE."""

import re
import sys
from pathlib import Path
from types import ModuleType

from ..errors import InputError
from ..graphs.custom.explain import graph_error
from ..text.ids import new_id
from ..text.read_file import read_text

MAX_SOURCE_BYTES = 1_000_000
_NUMBERED = re.compile(r"(\d+)[_-](\w[\w-]*)")


def numbered(ours: Path, theirs: Path | None, pattern: str) -> dict[str, Path]:
    """By name, in the order of their numbers: `03_thread_isolation.py` is `thread-isolation`.
    One of the teacher's replaces ours of the same name."""
    if theirs and not theirs.is_dir():
        raise InputError(f"THREADGLASS_COURSE should be a folder, and there is none at {theirs}.")
    found: dict[str, tuple[int, Path]] = {}
    for folder in filter(None, (ours, theirs)):
        for path in sorted(folder.glob(pattern)):
            if parts := _NUMBERED.fullmatch(path.stem):
                found[parts[2].replace("_", "-").lower()] = int(parts[1]), path
    return {name: path for name, (_, path) in sorted(found.items(), key=lambda item: item[1][0])}


def read_source(file: Path) -> str:
    with file.open("rb") as source:
        text = read_text(file.name, source.read(MAX_SOURCE_BYTES + 1), MAX_SOURCE_BYTES)
    return re.sub(r"\r\n?", "\n", text)


def run_file(file: Path, package: str = "") -> ModuleType:
    """As a new module each time. Relative imports start from `package`."""
    module = ModuleType(f"threadglass_course_{new_id()}")
    module.__file__, module.__package__ = str(file), package
    sys.modules[module.__name__] = module  # type hints are looked up there
    exec(compile(read_source(file), file, "exec", dont_inherit=True), vars(module))
    return module


def run_course_file(file: Path, package: str = "") -> ModuleType:
    try:
        return run_file(file, package)
    except Exception as error:
        raise graph_error(error, "The course cannot be loaded") from error
