from threadglass import Trial

LESSON = "checkpointers"
HINTS = [
    "Two things are missing: a place for the checkpoints, and the name to save them under.",
    "`builder.compile(checkpointer=InMemorySaver())` keeps them in this process.",
    'The second argument of `invoke` is the config: `{"configurable": {"thread_id": thread_id}}`.',
]


def check_remembers(trial: Trial) -> None:
    """A thread remembers its earlier messages."""
    thread, word = trial.word(), trial.word()
    trial.call("send", f"I like {word}", thread)
    trial.call("send", "What do I like?", thread)
    assert word in trial.prompt, (
        "The second run began with an empty state. It takes both a checkpointer and a thread_id."
    )
    assert trial.prompt.count(word) == 1, "A message came twice. Send only the new one."


def check_apart(trial: Trial) -> None:
    """Another thread knows nothing of them."""
    trial.call("send", f"I like {(word := trial.word())}", trial.word())
    trial.call("send", "What do I like?", trial.word())
    assert word not in trial.prompt, "Both went into one thread. Use the `thread_id` you are given."


def check_saved(trial: Trial) -> None:
    """The messages are in the graph's checkpoints."""
    trial.call("send", f"I like {trial.word()}", thread := trial.word())
    assert trial.state(thread).values, "The checkpointer has nothing under that thread_id."
