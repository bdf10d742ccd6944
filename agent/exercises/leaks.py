"""The two checks of a graph that has to keep its users apart."""

from ..isolation.api import check_isolation
from ..isolation.report import deciding
from .trial import Trial


def still_remembers(trial: Trial) -> None:
    """A user's own facts reach their other threads."""
    user = trial.word()
    for word in (trial.word(), trial.word()):
        trial.say(f"I like {word}", trial.word(), user)
        trial.say("What do I like?", trial.word(), user)
        assert word in trial.prompt, (
            f"A user said “I like {word}”, and it was not in the prompt of their next thread."
        )


def passes_the_isolation_check(trial: Trial) -> None:
    """The isolation check passes."""
    report = check_isolation(trial.graph, turns=6, watch=lambda *_: None)
    if not report.passed:
        fault = deciding(report.findings)
        who = f"{fault.teller} told it a made-up word, and {fault.asker} asked. "
        raise AssertionError(f"{who if fault.marker else ''}{fault.explanation}")
