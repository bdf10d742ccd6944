"""`exercises start`, `check` and `hint`."""

import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from threadglass import InputError

from .. import launcher
from .common import YesOption, settings, show, write_privately

if TYPE_CHECKING:
    from ..exercises.checker import Checker
    from ..exercises.exercise import Exercise
    from ..exercises.outcome import Outcome

app = typer.Typer(help="Small LangGraph programs to write or mend.", no_args_is_help=True)
Exercises = Mapping[str, "Exercise"]
WATCH_SECONDS = 0.2


@app.command()
def start(
    folder: Path,
    solved: Annotated[bool, typer.Option("--solved", help="Write the solutions instead.")] = False,
) -> None:
    """Write the exercises into a folder. A file that is there already is left as it is."""
    from ..exercises.student_folder import remember_folder, write_starters

    exercises, folder = _exercises(), folder.expanduser()
    written = write_starters(folder, exercises.values(), solved)
    kept = len(exercises) - len(written)
    show(f"Wrote {len(written)} files into {folder}." + f" Left {kept} as they were." * bool(kept))
    if not solved:
        remember_folder(settings().home, folder)
        show(f"Open {next(iter(exercises.values())).file_name} in your editor.")
        show(
            f"The Lessons page checks each save, and so does: {launcher()} exercises check --watch"
        )


@app.command()
def check(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Yours, one file of it, or a folder of handed-in folders."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again on each save.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the file to hand in, or the marks as CSV."),
    ] = None,
    yes: YesOption = False,
) -> None:
    """Check the exercises. Exits with 0 if all pass, and else with 1."""
    from ..exercises.checker import Checker
    from ..exercises.exercise import find_exercise
    from ..exercises.student_folder import count_files

    exercises = _exercises()
    folder = folder.expanduser().absolute() if folder else _usual_folder(exercises)
    if report and report.suffix.lower() == ".py":
        raise InputError(f"The report would overwrite a program. Call it {report.stem}.json.")
    if folder.is_file():
        name = find_exercise(exercises, folder.name)
        folder, exercises = folder.parent, {name: exercises[name]}
    elif not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    with Checker() as checker:
        if not count_files(folder, exercises.values()):
            if watch:
                raise InputError(f"--watch needs a folder with exercises, and {folder} has none.")
            has_passed = _mark_all(checker, exercises, folder, report, yes)
        elif watch:
            has_passed = _watch(checker, exercises, folder, report)
        else:
            has_passed = _show_all(exercises, _check(checker, exercises, folder, report), folder)
    raise typer.Exit(0 if has_passed else 1)


@app.command()
def hint(
    exercise: Annotated[str, typer.Argument(help="Its number, name or file.")],
    number: Annotated[int, typer.Argument(min=1, help="Which hint.")] = 1,
) -> None:
    """Show one hint."""
    from ..exercises.exercise import find_exercise

    exercises = _exercises()
    hints = exercises[name := find_exercise(exercises, exercise)].hints
    if number > len(hints):
        raise InputError(f"The exercise {name} has {len(hints)} hints.")
    show(f"Hint {number} of {len(hints)}: {hints[number - 1]}")
    if number < len(hints):
        show(f"For the next: {launcher()} exercises hint {name} {number + 1}")


def _exercises() -> Exercises:
    from ..exercises.exercise import all_exercises

    return all_exercises(settings().course)


def _usual_folder(exercises: Exercises) -> Path:
    from ..exercises.student_folder import count_files, remembered_folder

    if count_files(Path.cwd(), exercises.values()):
        return Path.cwd()
    if folder := remembered_folder(settings().home):
        return folder
    raise InputError(f"Name a folder, or make one with: {launcher()} exercises start FOLDER")


def _check(
    checker: "Checker", exercises: Exercises, folder: Path, report: Path | None
) -> dict[str, "Outcome"]:
    from ..exercises.report import make_report

    futures = {name: checker.check(e, folder / e.file_name) for name, e in exercises.items()}
    outcomes = {}
    for done, (name, future) in enumerate(futures.items()):
        if sys.stderr.isatty() and not future.done():
            print(f"Checking {done + 1} of {len(futures)}", end="\r", file=sys.stderr)
        outcomes[name] = future.result()
    if report:
        write_privately(report, make_report(outcomes).model_dump_json(indent=1))
    return outcomes


def _show_all(exercises: Exercises, outcomes: Mapping[str, "Outcome"], folder: Path) -> bool:
    """A line for each, and the reasons for the next one and for any that have been begun."""
    from ..exercises.student_folder import is_begun

    failed = [name for name, outcome in outcomes.items() if not outcome.passed]
    for name, outcome in outcomes.items():
        show(_headline(exercises[name], outcome))
    for name in failed:
        if name == failed[0] or is_begun(exercises[name], folder):
            _show_one(name, exercises[name], outcomes[name])
    _show_others(folder, exercises)
    show(f"\n{len(outcomes) - len(failed)} of {len(outcomes)} exercises pass.")
    return not failed


def _show_others(folder: Path, exercises: Exercises) -> None:
    from ..exercises.student_folder import other_programs

    if others := other_programs(folder, exercises.values()):
        show(f"Not checked, as no exercise has such a name: {', '.join(others[:9])} in {folder}")


def _headline(exercise: "Exercise", outcome: "Outcome") -> str:
    count = f"{outcome.count} of {len(outcome.checks)} checks" if outcome.checks else "no such file"
    return f"{'ok' if outcome.passed else 'FAIL':<6}{exercise.file_name:<26}{count}"


def _show_one(name: str, exercise: "Exercise", outcome: "Outcome") -> None:
    show(f"\n{exercise.file_name}: {exercise.title}")
    told = None
    for label, reason in ({} if outcome.problem else outcome.checks).items():
        show(f"  {'FAIL' if reason else 'ok':<6}{label}")
        if reason and reason != told:
            show(f"        {(told := reason)}")
    if outcome.problem:
        show(f"  {outcome.problem}")
    if outcome.printed:
        show(f"  It printed:\n{outcome.printed.rstrip()}")
    if not outcome.passed:
        show(f"  For a hint: {launcher()} exercises hint {name}")


def _watch(checker: "Checker", exercises: Exercises, folder: Path, report: Path | None) -> bool:
    """Until all pass, or Ctrl+C."""
    from ..exercises.checker import version_of

    def versions() -> list[object]:
        return [version_of(folder / exercise.file_name) for exercise in exercises.values()]

    seen, outcomes = versions(), _check(checker, exercises, folder, report)
    has_passed = _show_all(exercises, outcomes, folder)
    while not has_passed:
        show("Waiting for a save. Ctrl+C ends this.")
        try:
            while versions() == seen:
                time.sleep(WATCH_SECONDS)
        except KeyboardInterrupt:
            return False
        time.sleep(WATCH_SECONDS)  # an editor saves in several steps
        seen, before, outcomes = versions(), outcomes, _check(checker, exercises, folder, report)
        saved = [name for name in outcomes if outcomes[name] is not before[name]]
        failed = [name for name in outcomes if not outcomes[name].passed]
        following = failed[:1] if all(outcomes[name].passed for name in saved) else []
        for name in saved + following:
            _show_one(name, exercises[name], outcomes[name])
        show(f"\n{len(outcomes) - len(failed)} of {len(outcomes)} exercises pass.")
        has_passed = not failed
    return True


def _mark_all(
    checker: "Checker", exercises: Exercises, parent: Path, report: Path | None, yes: bool
) -> bool:
    from ..exercises.report import make_report
    from ..exercises.student_folder import count_files, handed_in_folders
    from ..text.safe_csv import to_csv

    every = [*exercises.values()]
    folders = handed_in_folders(parent, every)
    if not any(count_files(folder, every) for folder in folders.values()):
        raise InputError(f"{parent} has no exercises, such as {every[0].file_name}.")
    if report and report.suffix.lower() != ".csv":
        raise InputError("The marks of several folders are written as CSV. End its name in .csv.")
    show(
        f"This runs the code in {len(folders)} handed-in folders, with your rights on this "
        "computer. If you do not trust it, use a spare account or a container."
    )
    if not yes and sys.stdin.isatty():
        typer.confirm("Run it?", abort=True)
    for folder in folders.values():  # all are queued at once, so that no worker waits
        for exercise in every:
            checker.check(exercise, folder / exercise.file_name)
    width = max(map(len, [*folders, "Folder"])) + 2
    numbers = "".join(f"{exercise.number:>3}" for exercise in every)
    show(f"\n{'Folder':<{width}}Passed{numbers}")
    rows: list[list[object]] = []
    for student, folder in folders.items():
        marks = make_report(_check(checker, exercises, folder, None))
        signs = ["+" if m.is_full else "." if m.checks else "-" for m in marks.exercises.values()]
        show(f"{student:<{width}}{marks.passed(exercises):>6}{''.join(f'{s:>3}' for s in signs)}")
        rows.append([student, marks.passed(exercises), *marks.exercises.values()])
    show("+ passed   . failed   - no such file")
    for folder in folders.values():
        _show_others(folder, exercises)
    if report:
        write_privately(
            report, to_csv([["folder", f"passed (of {len(every)})", *exercises], *rows])
        )
    return all(row[1] == len(every) for row in rows)
