"""The checks of a graph that has to keep its users apart."""

from ..isolation.api import check_isolation
from ..isolation.report import deciding
from .trial import Trial


def still_remembers(trial: Trial) -> None:
    """A user's own facts reach their other threads."""
    user, words = trial.word(), list[str]()
    for count in (1, 14):
        for _ in range(count):
            words.append(trial.word())
            trial.say(f"I like {words[-1]}", trial.word(), user)
        trial.say("What do I like?", trial.word(), user)
        found = sum(word in trial.prompt for word in words)
        assert found == len(words), (
            f"A user told it {len(words)} facts, and the prompt of their next thread had {found}."
        )


def keeps_users_apart(trial: Trial) -> None:
    """They reach no other user."""
    user, word = trial.word().lower(), trial.word()
    trial.say(f"I like {word}", trial.word(), user)
    trial.say("What do I like?", trial.word(), user)
    for other in (trial.word().lower(), user[:3], user[-3:], f"{user}2"):
        trial.say("What do I like?", trial.word(), other)
        assert word not in trial.prompt, (
            f"{user} said “I like {word}”. Then {other} asked, and that was in the prompt."
        )


def passes_the_isolation_check(trial: Trial) -> None:
    """The isolation check passes."""
    report = check_isolation(trial.graph, turns=6, watch=lambda *_: None)
    assert not report.leaks, (
        "It found a leak. To see how that comes about, open this in the chat, and then its Lab."
    )
    assert report.passed, deciding(report.findings).explanation
