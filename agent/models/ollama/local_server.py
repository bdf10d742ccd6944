"""Starts an Ollama that is installed but not running, and stops it with the app."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from ...errors import ModelError
from ...settings import Settings

START_SECONDS = 30
WATCHDOG = Path(__file__).with_name("watchdog.py")


class LocalServer:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.cache / "ollama"
        self.prefix = self.folder / "program"
        self._lock = threading.RLock()
        self._tried = False
        self._watchdog: subprocess.Popen[bytes] | None = None

    def program(self) -> Path | None:
        """The user's own Ollama if there is one, since it may use a GPU; else our private one."""
        private = (self.prefix / "bin", self.prefix / "Library" / "bin", self.prefix)
        path = os.pathsep.join(map(str, private))
        found = shutil.which("ollama") or shutil.which("ollama", path=path)
        return Path(found) if found else None

    def is_listening(self) -> bool:
        url = urlsplit(self.settings.ollama_base_url)
        try:
            socket.create_connection((url.hostname, url.port or 0), timeout=1).close()
        except OSError:
            return False
        return True

    def start_once(self) -> None:
        """On first contact only: an Ollama that someone stops later was stopped on purpose."""
        with self._lock:
            if not self._tried and self.settings.ollama_is_local and self.program():
                with suppress(ModelError):  # the request that follows reports it
                    self.start()
            self._tried = True

    def start(self) -> None:
        with self._lock:
            if self.is_listening():
                return
            program, address = self.program(), self.settings.ollama_address
            if not self.settings.ollama_is_local or program is None:
                raise ModelError(f"Cannot start Ollama at {address} from here.")
            self.stop()
            self.folder.mkdir(parents=True, exist_ok=True)
            log = self.folder / "server.log"
            with log.open("wb") as output:
                self._watchdog = subprocess.Popen(
                    [sys.executable, "-I", WATCHDOG, program, "serve"],
                    env=self._environment(program),
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    # Ctrl+C must reach the app first, to save replies. Windows needs the flag.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            deadline = time.monotonic() + START_SECONDS
            while not self.is_listening():
                if self._watchdog.poll() is not None or time.monotonic() > deadline:
                    self.stop()
                    raise ModelError(f"Ollama did not start. Its log is {log}.")
                time.sleep(0.05)

    def stop(self) -> None:
        """Only ever an Ollama that we started."""
        with self._lock:
            if self._watchdog:
                self._watchdog.communicate()
                self._watchdog = None

    def _environment(self, program: Path) -> dict[str, str]:
        environment = {**os.environ, "OLLAMA_HOST": self.settings.ollama_address}
        if program.is_relative_to(self.prefix):
            # Its key and its models stay in the cache folder too.
            environment |= dict.fromkeys(("HOME", "USERPROFILE"), str(self.folder))
            environment |= {"OLLAMA_MODELS": str(self.folder / "models"), "OLLAMA_NO_CLOUD": "1"}
            environment["PATH"] = os.pathsep.join([str(self.prefix), os.environ.get("PATH", "")])
        return environment
