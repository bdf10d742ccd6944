"""Checks students' files in the background, and checks a file again only once it has changed.

This keeps a broken program from hanging or crashing the caller. It is no sandbox: the program can
do whatever the person who runs the check can.
"""

import json
import os
import secrets
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

from .. import python_running
from ..errors import ThreadglassError
from .exercise import Exercise
from .outcome import Outcome

MAX_WORKERS = 4
_UNWANTED = ("PYTHONOPTIMIZE", "LANGSMITH_", "LANGCHAIN_", "THREADGLASS_")  # some hold secrets


class Checker:
    def __init__(self, seed: int | None = None) -> None:
        """Without a seed, every check has new inputs."""
        self._seed = seed
        self._pool = ThreadPoolExecutor(max(2, min(os.cpu_count() or 2, MAX_WORKERS)))
        self._lock = threading.Lock()
        self._log = TemporaryFile("a+b")  # noqa: SIM115
        self._idle: list[subprocess.Popen[str]] = []
        self._workers: list[subprocess.Popen[str]] = []
        self._latest: dict[Path, tuple[object, Future[Outcome]]] = {}

    def check(self, exercise: Exercise, file: Path) -> Future[Outcome]:
        """The same future until the file is saved again."""
        version = version_of(file)
        with self._lock:
            seen, future = self._latest.get(file, (None, None))
            if future is None or seen != version:
                future = self._pool.submit(self._run, exercise, file, version)
                self._latest[file] = version, future
            return future

    def forget(self, file: Path) -> None:
        self._latest.pop(file, None)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            _end(worker)
        self._pool.shutdown()
        self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, exercise: Exercise, file: Path, version: object) -> Outcome:
        if version is None:
            return Outcome(problem=f"There is no file {file.name} in {file.parent}.")
        with self._lock:
            worker = self._idle.pop() if self._idle else self._start()
        seed = secrets.randbits(32) if self._seed is None else self._seed
        pipes: Any = worker
        try:
            job = [str(exercise.course), exercise.file_name, str(file.absolute()), seed]
            print(json.dumps(job), file=pipes.stdin, flush=True)
            answer = json.loads(pipes.stdout.readline())
        except (OSError, ValueError):
            _end(worker)
            self._log.seek(0)
            cause = "".join(self._log.read().decode(errors="replace").splitlines()[-1:])
            return Outcome(problem=f"The process that checks it has ended. {cause}".strip())
        self._idle.append(worker)
        if "error" in answer:
            raise ThreadglassError(answer["error"])
        return Outcome(**answer)

    def _start(self) -> "subprocess.Popen[str]":
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_UNWANTED)}
        worker = subprocess.Popen(
            python_running("from threadglass.agent.exercises.worker import serve; serve()"),
            # Its threads would not survive a fork.
            env=environment | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            encoding="utf-8",
            start_new_session=sys.platform != "win32",  # Ctrl+C is for the caller to handle
        )
        self._workers.append(worker)
        return worker


def version_of(file: Path) -> object:
    """Changes with each save. None if there is no such file."""
    with suppress(OSError):
        if file.is_file():
            return (about := file.stat()).st_mtime_ns, about.st_ctime_ns, about.st_size
    return None


def _end(worker: "subprocess.Popen[str]") -> None:
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(worker.pid).children(recursive=True):
            child.kill()
    worker.kill()
    with suppress(OSError), worker:  # closes its pipes, and waits
        pass
