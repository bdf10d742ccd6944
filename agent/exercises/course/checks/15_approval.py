from threadglass import Trial

LESSON = "approvals"
HINTS = [
    "`reply = interrupt(f\"Send this? {state['draft']}\")` pauses, and later returns the answer.",
    'All that stands before `interrupt` runs twice, so send after it. And `"no"` is a true value '
    'in Python: compare with `"yes"`.',
    "`graph.invoke(Command(resume=reply), config)` resumes the thread.",
]


def start(trial: Trial) -> str:
    trial.run({"draft": (draft := f"Meet me in {trial.word()}")})
    assert trial.state().interrupts, "The run went through to its end. Call `interrupt` in `send`."
    return draft


def reply(trial: Trial, text: str) -> None:
    trial.call("answer", trial.config(), text)
    assert not trial.state().next, (
        "The thread is still waiting. Plain input starts a new run: only a `Command` resumes."
    )


def check_pauses(trial: Trial) -> None:
    """It pauses and shows the draft, with nothing sent."""
    draft = start(trial)
    assert not trial.get("outbox"), "The mail went out before anyone was asked."
    assert draft in str(trial.state().interrupts[0].value), (
        "The person cannot see what they approve. Pass the draft to `interrupt`."
    )


def check_yes(trial: Trial) -> None:
    """After “yes”, it is sent once."""
    draft = start(trial)
    reply(trial, "yes")
    assert len(trial.get("outbox")) < 2, "It was sent twice: a resumed node starts from its top."
    assert trial.get("outbox") == [draft], "It was approved, and not sent."
    assert trial.state().values.get("sent"), "It was sent, but `sent` is not True."


def check_no(trial: Trial) -> None:
    """After any other answer, it is not sent."""
    for text in ("no", trial.word()):
        start(trial)
        reply(trial, text)
        assert not trial.get("outbox"), f"The answer was “{text}”, and it was sent all the same."
        assert not trial.state().values.get("sent"), "Nothing was sent, but `sent` is True."
