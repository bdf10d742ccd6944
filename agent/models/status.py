"""The list of models for pages. It answers at once, and asks the server in the background."""

import time
from concurrent.futures import Future
from contextlib import suppress

from ..background.event_loop import BackgroundLoop
from ..background.job import Job
from ..background.progress import Progress
from ..errors import ConflictError
from .registry import InstalledModels, ModelRegistry

FRESH_SECONDS = 5
FIRST_WAIT_SECONDS = 8


class ModelStatus:
    def __init__(self, models: ModelRegistry, loop: BackgroundLoop) -> None:
        self.registry = models
        self.job: Job[Progress, str | None] | None = None
        self.asked_by: object = None  # the user who is shown the job's error
        self._loop = loop
        self._refreshing: Future[InstalledModels] | None = None

    def installed(self) -> InstalledModels:
        """The last known list, while a newer one is fetched. Only the first call waits."""
        last = self.registry.last_installed
        is_stale = last is None or time.monotonic() - last.taken_at > FRESH_SECONDS
        if is_stale and (self._refreshing is None or self._refreshing.done()):
            self._refreshing = self._loop.submit(self.registry.installed())
        if last is None and self._refreshing:
            with suppress(TimeoutError):
                return self._refreshing.result(FIRST_WAIT_SECONDS)
        return last or InstalledModels(problem=f"{self.registry.provider.name} is still starting.")

    def refresh(self) -> InstalledModels:
        """Ask the server now, and wait for its answer."""
        return self._loop.call(self.registry.installed())

    def warm(self, name: str | None = None) -> None:
        self._loop.submit(self.registry.warm(name))

    def set_up(self, source: str | None, asked_by: object = None) -> None:
        """Start on whatever `source` still needs, or with None only the server. Watch `job`."""

        def work(job: Job[Progress, str | None]) -> str | None:
            name = self.registry.set_up(source, job.report)
            self.refresh()
            self.warm(name)
            return name

        if self.job and self.job.running:
            raise ConflictError("A model is being set up already. Wait for it, or cancel it.")
        self.job, self.asked_by = Job(work, Progress("Getting ready")), asked_by
