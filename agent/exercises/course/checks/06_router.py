from threadglass import Trial

LESSON = "tools"
HINTS = [
    'Write a function `route(state)` that returns the name "command" or "chat". It is no node, so '
    "do not add it as one.",
    'The newest message is `state["messages"][-1]`, and its words are its `.text`.',
    '`builder.add_conditional_edges(START, route, ["chat", "command"])` takes the place of both '
    "edges. The list lets a diagram show where it can lead.",
]


def went_to(trial: Trial, text: str, before: int = 0) -> str:
    calls = len(trial.prompts)
    replies = trial.say(text)[before + 1 :]
    assert replies, f"No node answered “{text}”. The router has to return a node's name exactly."
    assert len(replies) == 1, (
        f"Both nodes answered “{text}”. A plain edge is always followed, so remove it."
    )
    return "chat" if len(trial.prompts) > calls else "command"


def check_command(trial: Trial) -> None:
    """A command goes to `command` alone."""
    assert went_to(trial, f"/{trial.word()}") == "command", "It went to the model."


def check_chat(trial: Trial) -> None:
    """Any other message goes to `chat` alone."""
    text = f"I like {trial.word()} and/or {trial.word()}"
    assert went_to(trial, text) == "chat", f"“{text}” does not start with /, yet it was a command."


def check_newest(trial: Trial) -> None:
    """The newest message decides."""
    for turn, node in enumerate(trial.random.sample(["chat", "command"] * 2, 4)):
        text = f"{'/' if node == 'command' else ''}{trial.word()}"
        assert went_to(trial, text, 2 * turn) == node, (
            f"“{text}” was message {turn + 1}, and did not go to `{node}`. Is it the one you read?"
        )
