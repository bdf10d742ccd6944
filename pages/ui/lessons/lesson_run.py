"""One user's place in one lesson. It is stored, and its steps run in the background."""

from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from threadglass import Settings, User
from threadglass.agent.background.job import Job
from threadglass.agent.lessons.attempt import Attempt, Result
from threadglass.agent.lessons.lesson import Lesson
from threadglass.agent.lessons.progress import record_step

from ..common.jobs import Stage, discard, jobs_of

QUICK_SECONDS = 0.5  # a step that takes less shows its result without a progress bar


class LessonRun:
    def __init__(self, user: User, name: str, lesson: Lesson, settings: Settings) -> None:
        self._user, self._name, self._lesson, self._settings = user, name, lesson, settings
        self._key = f"lesson {name} {settings.ollama_model}"

    @property
    def job(self) -> Job[Stage, Attempt] | None:
        """The job that ran the last step. Its result holds the sandbox for the next step."""
        return jobs_of(self._user).get(self._key)

    def results(self) -> list[Result]:
        return self._load()[0]

    def earlier(self) -> list[Result]:
        """Those for questions that the lesson no longer has."""
        return [Result(**result) for result in self._stored().get("earlier", ())]

    def predict(self, number: int, prediction: str) -> None:
        results, waiting = self._load()
        if number == len(results) and waiting is None:
            self._save(results, prediction)
            self.go_on()

    def go_on(self) -> None:
        """Run the step that has a prediction and no result, also after a restart."""
        if (last := self.job) and last.running:
            return
        results, prediction = self._load()
        if prediction is None:
            return
        if last and last.result and len(last.result.results) == len(results):
            attempt = last.result
        else:
            discard(last)
            attempt = Attempt(self._lesson, self._settings, results)

        def work(job: Job[Stage, Attempt]) -> Attempt:
            try:
                result = attempt.run(len(results), prediction, job.stop)
                job.stop.check()
                is_right, number = prediction == result.answer, len(results)
                record_step(self._user, self._name, number, foresaw=is_right, prediction=prediction)
                self._save([*results, result])
            except Exception:
                attempt.close()
                # When the server stops, the prediction stays, and the step runs at the next start.
                if not job.stop.is_set():
                    self._save(results)
                raise
            return attempt

        stage = len(results) / len(attempt.lesson.steps), f"You predicted “{prediction}”. Running"
        job = jobs_of(self._user)[self._key] = Job(work, stage)
        job.wait(QUICK_SECONDS)

    def stop(self) -> None:
        discard(jobs_of(self._user).pop(self._key, None))
        self._save(self.results())

    def reset(self) -> None:
        discard(jobs_of(self._user).pop(self._key, None))
        if self._user.page_state.get(self._key):
            self._user.page_state.set(self._key, None)

    def _stored(self) -> dict[str, Any]:
        saved: dict[str, Any] = self._user.page_state.get(self._key, {})
        results = saved.get("results", [])
        pairs = zip_longest(results, self._lesson.steps[: len(results)])
        if all(step and r.get("question", "") in ("", step.question) for r, step in pairs):
            return saved
        return {"earlier": [*saved.get("earlier", ()), *results]}

    def _load(self) -> tuple[list[Result], str | None]:
        saved = self._stored()
        return [Result(**result) for result in saved.get("results", ())], saved.get("prediction")

    def _save(self, results: list[Result], prediction: str | None = None) -> None:
        saved = {"results": [*map(asdict, results)], "prediction": prediction}
        self._user.page_state.set(self._key, self._stored() | saved)
