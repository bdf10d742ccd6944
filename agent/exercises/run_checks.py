"""Runs one exercise's checks on a student's file. It has a process to itself, which it changes."""

import io
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from ..isolation.custom.offline import Offline
from .advice import explain
from .exercise import Exercise
from .outcome import Outcome
from .trial import Trial

PRINTED_LENGTH = 4000
ENDED = "The program ended its process before this check was done."
GRACE_SECONDS = 3


class _Tail(io.StringIO):
    """Keeps only the end of what is printed, however much that is."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-PRINTED_LENGTH:]
        return len(text)


def run_checks(
    exercise: Exercise, file: Path, seed: int, send: Callable[[Outcome, bool], None]
) -> NoReturn:
    """`send` is told how things stand before each part, in case the process dies in it, and with
    True at the end."""
    sys.stdout = sys.stderr = printed = _Tail()
    sys.path.append(str(file.parent))
    sys.dont_write_bytecode = True
    reasons: dict[str, str | None] = dict.fromkeys(exercise.checks, ENDED)
    standing, ending = Outcome(reasons, "The program ended its own process."), threading.Lock()

    def end(outcome: Outcome) -> NoReturn:
        with ending:
            send(replace(outcome, printed=printed.text), True)
            time.sleep(GRACE_SECONDS)  # the worker ends this process, and any that it started
            os._exit(0)

    def give_up() -> None:
        late = f"It was still running after {exercise.seconds:g} seconds{_where(file)}."
        end(unfinished(standing, f"{late} Look for a loop that never ends."))

    threading.Timer(exercise.seconds, give_up).start()
    with Offline((), lambda: False).active():
        for number, (label, check) in enumerate(exercise.checks.items()):
            send(standing, False)
            trial = Trial(file, seed + number)
            with trial.playing_the_model():
                if problem := _failure(trial.restart, file):
                    end(Outcome(dict.fromkeys(reasons, problem), problem))
                standing = Outcome(reasons)
                send(standing, False)
                reasons[label] = _failure(lambda: check(trial), file)  # noqa: B023
    end(standing)


def unfinished(outcome: Outcome, reason: str) -> Outcome:
    """Gives this reason for whatever had not been done."""
    checks = {label: reason if why == ENDED else why for label, why in outcome.checks.items()}
    return Outcome(checks, outcome.problem and reason, outcome.printed)


def _failure(action: Callable[[], object], file: Path) -> str | None:
    try:
        action()
    except BaseException as error:
        return explain(error, file)
    return None


def _where(file: Path) -> str:
    stacks = map(traceback.walk_stack, sys._current_frames().values())  # noqa: SLF001
    lines = [n for stack in stacks for frame, n in stack if frame.f_code.co_filename == str(file)]
    return f", at line {lines[0]}" if lines else ""
