from threadglass import Trial

LESSON = "search-by-meaning"
HINTS = [
    "Both the store and the search have to change. Either one alone does nothing, and gives no "
    "error.",
    "`search` takes `query=`, the text to compare with.",
    '`InMemoryStore(index={"embed": embeddings, "dims": 384})` makes a store with an index.',
]


def ask(trial: Trial) -> tuple[list[str], list[str]]:
    """Each question shares no word with its fact. Returns the facts, and those that were missed."""
    facts = [f"{trial.word()} {trial.word()} {trial.word()}" for _ in range(12)]
    for fact in facts:
        trial.say(fact, trial.word())
    missed = []
    for fact in trial.random.sample(facts[3:-3], 5):
        trial.synonyms = {trial.word(): word for word in fact.split()}
        trial.say(f"{' '.join(trial.synonyms)}?", "questions")
        missed += [] if fact in trial.prompt else [fact]
    return facts, missed


def check_index(trial: Trial) -> None:
    """The store has an index."""
    assert getattr(trial.graph.store, "index_config", None), (
        "It has none, so it silently ignores any query."
    )


def check_closest(trial: Trial) -> None:
    """The fact that matters is found, though it shares no word with the question."""
    missed = ask(trial)[1]
    assert not missed, (
        f"For {len(missed)} of 5 questions, the closest fact was not in the prompt. It takes an "
        "index, and the newest message as the `query`."
    )


def check_few(trial: Trial) -> None:
    """Three facts are sent, and no more."""
    count = sum(fact in trial.prompt for fact in ask(trial)[0])
    assert count == 3, f"The prompt had {count} of the 12 facts."
