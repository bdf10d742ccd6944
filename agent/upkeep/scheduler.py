"""Runs each minute: repairs, vacuuming, the daily backup, and cleanup if retention is set."""

import logging
import threading

from ..errors import describe
from ..storage.sqlite.backups import Backups
from ..workspace.workspace import Workspace
from .cleanup import Cleanup

log = logging.getLogger(__name__)
FIRST_AFTER_SECONDS = 5  # so as not to slow the first page
EVERY_SECONDS = 60


class Scheduler:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_going, name="scheduler", daemon=True)

    def start(self) -> None:
        self._thread.start()
        self._workspace.on_close(self._close)

    def _close(self) -> None:
        self._closing.set()
        self._thread.join()

    def run_tasks(self) -> None:
        """If the backup fails, nothing is removed."""
        settings = self._workspace.settings
        self._workspace.repair()
        if settings.storage == "sqlite" and settings.backups and self._workspace.tenants():
            Backups(settings.home).take_daily(settings.backups)
        if settings.retention:
            Cleanup(self._workspace, settings.retention).run()

    def _keep_going(self) -> None:
        pause = FIRST_AFTER_SECONDS
        while not self._closing.wait(pause):
            pause = EVERY_SECONDS
            try:
                self.run_tasks()
                self._workspace.trouble = None
            except Exception as error:
                trouble = f"The daily backup or cleanup failed. {describe(error)}"
                if trouble != self._workspace.trouble:
                    log.warning(trouble)
                self._workspace.trouble = trouble
