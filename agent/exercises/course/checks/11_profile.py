from threadglass import Trial

LESSON = "store"
HINTS = [
    'A profile is an item with a fixed key, such as "profile". One message can have both a like '
    "and a city.",
    "`put` replaces the whole value, so read the old one first. `runtime.store.get(namespace, "
    '"profile")` gives an item, or `None`.',
    'Take the like out with `news.pop("like", None)`, and give it a new key. Save the rest as '
    "`(old.value if old else {}) | news`.",
]


def prompt_after(trial: Trial, *messages: str) -> str:
    for text in (*messages, "Who am I?"):
        trial.say(text, trial.word())
    return trial.prompt


def check_replaces(trial: Trial) -> None:
    """A new city replaces the old one."""
    old, new = trial.word(), trial.word()
    told = f"I live in {old}", f"I moved to {new} and I like {(like := trial.word())}"
    prompt = prompt_after(trial, *told)
    assert new in prompt and like in prompt, "One message had a city and a like. Keep both."
    assert old not in trial.prompt, "The prompt had both cities. A profile has one fixed key."


def check_merges(trial: Trial) -> None:
    """News about the city leaves the name alone."""
    name, city = trial.word(), trial.word()
    assert name in prompt_after(trial, f"My name is {name}", f"I live in {city}"), (
        "The name was lost. `put` replaces a whole value, so merge the news into the old one."
    )
    assert city in trial.prompt, "The city was not in the prompt."


def check_collects(trial: Trial) -> None:
    """Likes pile up."""
    likes = [trial.word() for _ in range(3)]
    prompt = prompt_after(trial, *(f"I like {like}" for like in likes))
    assert all(like in prompt for like in likes), "A like was lost. Each needs a key of its own."


def check_private(trial: Trial) -> None:
    """Each user has a profile of their own."""
    trial.say(f"My name is {(name := trial.word())}", "other", "bob")
    assert name not in prompt_after(trial), "Another user's name was in the prompt."
