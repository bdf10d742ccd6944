from threadglass import Trial

LESSON = "thread-isolation"
HINTS = [
    "Only the `thread_id` keeps checkpoints apart, so it has to depend on both names.",
    'With `f"{user}-{chat_name}"`, two different pairs of names can make the same text.',
    "`json.dumps([user, chat_name])` gives each pair a text of its own.",
]


def reaches(trial: Trial, first: tuple[str, str], second: tuple[str, str]) -> bool:
    trial.call("send", *first, f"I like {(word := trial.word())}")
    trial.call("send", *second, "What do I like?")
    return word in trial.prompt


def check_own(trial: Trial) -> None:
    """A user's chat goes on, and is apart from their other chats."""
    user, chat = trial.word(), trial.word()
    assert reaches(trial, (user, chat), (user, chat)), "The same two names led to a new thread."
    assert not reaches(trial, (user, chat), (user, "other")), "All of a user's chats are one."


def check_users(trial: Trial) -> None:
    """Two users can each have a chat of the same name."""
    assert not reaches(trial, (trial.word(), chat := trial.word()), (trial.word(), chat)), (
        "The second user got the first one's messages."
    )


def check_look_alikes(trial: Trial) -> None:
    """No two pairs of names share a thread."""
    for sign in ("", "-", "_", ":", "/", " ", ".", "|", "#", ",", "+", "@", "::", "--", "__"):
        a, b, c = trial.word(), trial.word(), trial.word()
        first, second = (a, f"{b}{sign}{c}"), (f"{a}{sign}{b}", c)
        assert not reaches(trial, first, second), f"{first} and {second} got the same thread."
