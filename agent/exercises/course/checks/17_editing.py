from threadglass import Trial

LESSON = "time-travel"
HINTS = [
    '`graph.get_state(config).values["messages"]` is a copy of the list. Each message has an '
    "`.id`, and changing the copy saves nothing.",
    "To replace a message, send one of the same kind with the same id. You can set the old one's "
    "`.content`, and send that.",
    '`graph.update_state(config, {"messages": [RemoveMessage(id=message.id)]})` removes one.',
]


def now(trial: Trial) -> list[tuple[str, str]]:
    return [(message.type, message.text) for message in trial.state().values["messages"]]


def chat(trial: Trial) -> list[tuple[str, str]]:
    for _ in range(4):
        trial.say(f"I like {trial.word()}")
    trial.prompts.clear()
    return now(trial)


def check_correct(trial: Trial) -> None:
    """`correct` changes one message where it stands."""
    wanted = chat(trial)
    for position in (trial.random.choice([0, 2, 4]), trial.random.choice([1, 3, 5])):
        before, wanted[position] = [*wanted], (wanted[position][0], text := trial.word())
        trial.call("correct", trial.config(), position, text)
        after = now(trial)
        assert not trial.prompts, "The model was called. `update_state` edits without running."
        assert after != before, "Nothing was saved. Only `update_state` writes a checkpoint."
        assert len(after) == len(before), "It was appended. Give it the id of the old message."
        assert after[position][0] == wanted[position][0], (
            "A reply of the model became a message of the user, or the reverse. Keep its kind."
        )
        assert after == wanted, f"Only the message at {position} should have changed."


def check_remove(trial: Trial) -> None:
    """`remove` takes one message out."""
    before, position = chat(trial), trial.random.randrange(1, 7)
    trial.call("remove", trial.config(), position)
    assert now(trial) != before, (
        "It is still there. A shorter list removes nothing, since the reducer only merges."
    )
    assert now(trial) == before[:position] + before[position + 1 :], (
        f"Only the message at {position} should be gone."
    )
