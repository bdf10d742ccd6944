"""The real app in a process of its own, and the Chromium that drives it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import psutil

from start import CHROMIUMS

from .forked import Forked
from .http import eventually, free_port

ROOT = Path(__file__).parents[2]
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
]


def launch_chromium(playwright):
    """The one on PATH, or else the one that `python start.py test` had Playwright download."""
    found = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    return playwright.chromium.launch(executable_path=found, args=CHROMIUM_FLAGS)


def as_a_user():
    """The environment without what build machines set, and people do not."""
    unusual = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if name not in unusual}


class App:
    def __init__(
        self,
        *arguments,
        environment=(),
        command=None,
        folder=ROOT,
        healthy=200,
        program=sys.executable,
        forked=False,
    ):
        self._forked = forked and command is None
        self._healthy = healthy
        self._folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._environment = dict(environment)
        self._command = [
            program,
            *(command or ["-m", "agent", "--no-browser", "--port"]),
            str(self.port),
            *arguments,
        ]
        self._log = tempfile.NamedTemporaryFile("a+b")  # noqa: SIM115
        self.process = None

    def start(self, seconds=60):
        environment = as_a_user() | self._environment
        if self._forked:
            self.process = Forked(self._command[3:], self._folder, environment, self._log.name)
        else:
            self.process = subprocess.Popen(
                self._command, cwd=self._folder, env=environment, stdout=self._log, stderr=self._log
            )
        eventually(self._answers, seconds)
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log
        try:
            reply = httpx.get(f"{self.url}/_stcore/health", trust_env=False, verify=False)
            return reply.status_code == self._healthy
        except httpx.TransportError:
            return False

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def listeners(self):
        connections = psutil.Process(self.process.pid).net_connections()
        return [each.laddr for each in connections if each.status == psutil.CONN_LISTEN]

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self._log.close()


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    options.setdefault("env", as_a_user())
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", **options)
