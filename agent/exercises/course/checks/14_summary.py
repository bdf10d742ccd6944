from threadglass import Trial

LESSON = "summaries"
HINTS = [
    "One update can change both fields: `summary` is replaced, and `messages` goes through "
    "`add_messages`.",
    "`model.invoke([*with_summary(state), ASK]).text` is a summary that takes in the old one.",
    "Returning a shorter list removes nothing. Return a `RemoveMessage(id=message.id)` for each "
    'message in `state["messages"][:-2]`.',
]


def chat(trial: Trial, turns: int) -> list[str]:
    words = [trial.word() for _ in range(turns)]
    for word in words:
        trial.say(f"I like {word}")
    return words


def summary_of(trial: Trial) -> str:
    summary = trial.state().values.get("summary")
    assert summary, "After four turns the state has no `summary`."
    assert isinstance(summary, str), "`summary` should be the reply's `.text`, not the message."
    return summary


def check_summary(trial: Trial) -> None:
    """The model writes a summary of the old messages."""
    words = chat(trial, 4)
    assert trial.replies[-1].text in summary_of(trial), "The summary is not the model's reply."
    assert len(trial.prompts) > 4, "The model was never asked for a summary."
    assert all(w in trial.prompt for w in words[:3]), "The model was not shown the old messages."


def check_removed(trial: Trial) -> None:
    """Only the last two messages stay."""
    words = chat(trial, 4)
    messages = trial.state().values["messages"]
    assert len(messages) < 8, (
        "No message was removed. `add_messages` merges a list in, and only a `RemoveMessage` takes "
        "one out."
    )
    assert [m.text for m in messages] == [f"I like {words[-1]}", trial.replies[3].text], (
        "The last question and its reply should be left, and nothing else."
    )


def check_running(trial: Trial) -> None:
    """The second summary takes in the first."""
    chat(trial, 4)
    first = summary_of(trial)
    chat(trial, 3)
    assert summary_of(trial) != first, "No second summary was saved."
    assert first in trial.prompt or first in summary_of(trial), (
        "The second summary was written without the first, so the oldest facts are lost."
    )
