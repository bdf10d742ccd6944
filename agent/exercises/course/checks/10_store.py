from threadglass import Trial

LESSON = "store"
HINTS = [
    'Put the user into the namespace: `("facts", runtime.context.user_id)`.',
    "A `put` with a key that exists replaces that item, so make a new key each time: "
    '`uuid.uuid4().hex`. The value is a dict, such as `{"text": text}`.',
    '`[item.value["text"] for item in runtime.store.search(namespace, limit=100)]`. Without '
    "`limit`, a search stops at ten.",
]


def tell(trial: Trial, user: str, count: int) -> list[str]:
    words = [trial.word() for _ in range(count)]
    for word in words:
        trial.say(f"One of the many things that I like is {word}", trial.word(), user)
    return words


def known(trial: Trial, user: str, words: list[str]) -> int:
    trial.say("What do I like?", trial.word(), user)
    return sum(word in trial.prompt for word in words)


def check_new_thread(trial: Trial) -> None:
    """A fact is saved in the store, and reaches a new thread."""
    words = tell(trial, user := trial.word(), 1)
    items = trial.graph.store.search(())
    assert words[0] in str(items), (
        "The fact is not in the graph's store. Is it put there, under a tuple of strings?"
    )
    assert known(trial, user, words), "It is in the store, but it was not in the model's prompt."


def check_many(trial: Trial) -> None:
    """All of a user's facts reach the model."""
    words = tell(trial, user := trial.word(), trial.random.randint(55, 75))
    count = known(trial, user, words)
    assert count != 1, "Only one fact is left. Items with the same key replace each other."
    assert count != 10, "Exactly ten came. That is the default `limit` of a search."
    assert count == len(words), f"{count} of {len(words)} facts were in the prompt."


def check_private(trial: Trial) -> None:
    """Another user gets none of them."""
    words = tell(trial, trial.word(), 2)
    assert not known(trial, trial.word(), words), (
        "Another user's prompt had the facts. Put the user into the namespace."
    )
