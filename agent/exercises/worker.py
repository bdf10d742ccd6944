"""A process that has LangGraph loaded, and starts a new process for each file that it is given.

It runs no student's code itself. Where Python can fork, the new process takes a few milliseconds.
It reads one line of JSON for each job, answers with one, and ends when its input does.
"""

import gc
import json
import multiprocessing
import os
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import langgraph.prebuilt  # noqa: F401
import psutil

from ..errors import describe
from .exercise import Exercise
from .outcome import Outcome
from .run_checks import ENDED, GRACE_SECONDS, run_checks, unfinished

MAX_MEMORY = 2 * 10**9

_exercise = cache(Exercise)


def serve() -> None:
    # Nothing that is printed may get among the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        course, name, file, seed = json.loads(line)
        try:
            answer = asdict(check(Path(course), name, Path(file), seed))
        except Exception as error:
            answer = {"error": describe(error)}
        print(json.dumps(answer), file=answers, flush=True)


def check(course: Path, name: str, file: Path, seed: int) -> Outcome:
    exercise = _exercise(course, name)
    # The checks are loaded here, so that each child has them already.
    outcome = Outcome(dict.fromkeys(exercise.checks, ENDED), "It could not be started.")
    deadline = time.monotonic() + exercise.seconds + GRACE_SECONDS
    gc.freeze()
    context: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
    inbox, outbox = context.Pipe(duplex=False)
    with TemporaryDirectory(prefix="threadglass-", ignore_cleanup_errors=True) as scratch, inbox:
        child = context.Process(target=_child, args=(course, name, file, seed, scratch, outbox))
        child.start()
        outbox.close()
        process, is_done = psutil.Process(child.pid), False
        with suppress(EOFError, psutil.Error):
            while not is_done:
                if inbox.poll(0.05):
                    data, is_done = json.loads(inbox.recv_bytes())
                    outcome = Outcome(**data)
                elif time.monotonic() > deadline:
                    late = f"It was still running after {exercise.seconds:g} seconds."
                    outcome, is_done = unfinished(outcome, late), True
                elif process.memory_info().rss > MAX_MEMORY:
                    full = "It took more than 2 GB of memory. Look for a loop that never ends."
                    outcome, is_done = unfinished(outcome, full), True
        with suppress(psutil.Error):
            for each in process.children(recursive=True):
                each.kill()
        child.kill()
        child.join()
    return outcome


def _child(course: Path, name: str, file: Path, seed: int, scratch: str, outbox: Any) -> None:
    def send(outcome: Outcome, is_done: bool) -> None:
        outbox.send_bytes(json.dumps([asdict(outcome), is_done]).encode())

    os.chdir(scratch)
    for stream in (0, 1, 2):  # these are the worker's
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    run_checks(_exercise(course, name), file, seed, send)
