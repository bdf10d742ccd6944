"""The folder that holds one student's files."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..lessons.course_files import read_source
from .exercise import Exercise

_POINTER = "exercises-folder.txt"
MAX_DEPTH = 3  # a handed-in folder is often inside another, as it came out of a zip file


def write_starters(folder: Path, exercises: Iterable[Exercise], solved: bool = False) -> list[str]:
    """Only those that are missing. Returns their names."""
    written = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for exercise in exercises:
            text = (solved and exercise.solution) or exercise.starter
            path = folder / exercise.file_name
            with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
                file.write(text)
                written.append(exercise.file_name)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}.") from None
    return written


def remember_folder(home: Path, folder: Path) -> None:
    """So that the Lessons page finds it. No page can name a folder, since its code is run."""
    home.mkdir(0o700, parents=True, exist_ok=True)
    (home / _POINTER).write_text(str(folder.absolute()), "utf-8")


def remembered_folder(home: Path) -> Path | None:
    with suppress(OSError, ValueError):
        if (folder := Path((home / _POINTER).read_text("utf-8"))).is_absolute() and folder.is_dir():
            return folder
    return None


def is_begun(exercise: Exercise, folder: Path) -> bool:
    """Whether the student has changed the starter."""
    try:
        return (
            read_source(folder / exercise.file_name).splitlines() != exercise.starter.splitlines()
        )
    except InputError:
        return True
    except OSError:
        return False


def count_files(folder: Path, exercises: Iterable[Exercise]) -> int:
    return sum((folder / exercise.file_name).is_file() for exercise in exercises)


def other_programs(folder: Path, exercises: Iterable[Exercise]) -> list[str]:
    """Perhaps exercises that were renamed, if any is missing."""
    wanted, there = {e.file_name for e in exercises}, {f.name for f in folder.glob("*.py*")}
    return sorted(there - wanted) if wanted - there else []


def handed_in_folders(parent: Path, exercises: list[Exercise]) -> dict[str, Path]:
    """By the name of each folder in `parent`: where in it the most exercises are."""
    found = {}
    for top in sorted(_folders_in(parent), key=lambda folder: folder.name.casefold()):
        every = level = [top]
        for _ in range(MAX_DEPTH):
            level = [inner for folder in level for inner in _folders_in(folder)]
            every = every + level
        found[top.name] = max(every, key=lambda folder: count_files(folder, exercises))
    return found


def _folders_in(parent: Path) -> list[Path]:
    with suppress(OSError):
        return [p for p in parent.iterdir() if p.is_dir() and not p.name.startswith((".", "__"))]
    return []
