from threadglass import Trial

LESSON = "time-travel"
HINTS = [
    "Each turn saves three checkpoints. Their `.next` is `('__start__',)` as the input arrives, "
    "`('chat',)` before the model runs, and `()` at the end.",
    "`graph.invoke(None, saved.config)` replays: `None` means no new input, so it runs "
    "`saved.next`. To regenerate, take the newest checkpoint whose next node is `chat`.",
    "To fork, find the checkpoint with an empty `.next` and `2 * turns` messages. Then "
    '`graph.invoke({"messages": [text]}, saved.config)`.',
]


def chat(trial: Trial) -> list[str]:
    for _ in range(trial.random.randint(4, 6)):
        trial.say(f"I like {trial.word()}")
    return now(trial)


def now(trial: Trial) -> list[str]:
    return [message.text for message in trial.state().values["messages"]]


def check_regenerate(trial: Trial) -> None:
    """`regenerate` replaces the last reply, and nothing else."""
    before = chat(trial)
    trial.call("regenerate", trial.config())
    after = now(trial)
    assert after != before, (
        "Nothing changed. From the newest checkpoint there is nothing left to run: go further back."
    )
    assert len(after) <= len(before), "The thread grew. A replay takes `None` as its input."
    assert after[:-1] == before[:-1], "It went back too far. The history has the newest first."
    assert after[-1] == trial.replies[-1].text, "The last message is not the model's new reply."
    assert before[-1] not in trial.prompt, "The model was shown the reply that it should replace."


def check_fork(trial: Trial) -> None:
    """`go_back_and_send` goes on from the right turn, and the old branch stays."""
    for turns in (trial.random.randint(2, 3), 1):
        trial.restart()
        before, old, text = chat(trial), trial.state().config, f"I like {trial.word()}"
        trial.call("go_back_and_send", trial.config(), turns, text)
        after = now(trial)
        assert text in after, "The new message is not in the thread."
        assert before[-1] not in after, (
            "It went on from the present. Run from the old checkpoint's own `.config`."
        )
        assert after[:-1] == [*before[: 2 * turns], text], (
            f"With turns={turns}, {2 * turns} messages should come before the new one, and a reply "
            f"after it. There are {after.index(text)} before it, of {len(after)}."
        )
        assert trial.graph.get_state(old).values.get("messages"), "The old branch is gone."
    branch = now(trial)
    trial.say(trial.word())
    trial.call("go_back_and_send", trial.config(), 2, trial.word())
    trial.call("go_back_and_send", trial.config(), 3, trial.word())
    trial.call("go_back_and_send", trial.config(), 2, trial.word())
    assert now(trial)[:4] == branch, (
        "After a fork, it went back into the old branch. The history mixes all branches, so look "
        "at what each checkpoint holds, and not at its position."
    )
