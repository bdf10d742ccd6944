from threadglass import Trial

LESSON = "streaming"
HINTS = [
    "Write an ordinary node that translates between the two states, and add that in its place.",
    'Inside it, `counter.invoke({"text": ...})` runs the subgraph and returns its last state.',
    'Then return `{"messages": [AIMessage(f"{words} words")]}`.',
]


def check_reply(trial: Trial) -> None:
    """It replies with the number of words in the newest message."""
    for count in trial.random.sample(range(3, 30), 2):
        text = " ".join(trial.word() for _ in range(count)).replace(" ", "-", 1)
        reply = trial.say(text)[-1]
        assert reply.text != text, "No reply was added to `messages`."
        assert reply.type == "ai", "The reply should be an `AIMessage`."
        assert reply.text.strip(". ") == f"{count} words", (
            f"It should say “{count} words”, and it says “{reply.text:.60}”."
        )


def check_subgraph(trial: Trial) -> None:
    """The counting is done by the subgraph."""
    events = trial.graph.stream(
        {"messages": [trial.word()]}, trial.config(), stream_mode="updates", subgraphs=True
    )
    assert {"clean", "count"} <= {node for inside, update in events if inside for node in update}, (
        "The nodes of `counter` did not run as a subgraph. Call `counter.invoke` in your node."
    )
