from typing import Any

from threadglass import Trial

LESSON = "reducers"
HINTS = [
    "The node is right as it is. Only the class `State` has to change.",
    "A reducer is any function of the old value and the update. `operator.add` joins two lists, "
    "and it adds two numbers.",
    "A field names its reducer like this: `names: Annotated[list[str], operator.add]`.",
]


def fill(trial: Trial) -> tuple[list[str], Any]:
    items = [trial.word() for _ in range(trial.random.randint(3, 5))]
    items.append(items[0])
    return items, [trial.run({"item": item}) for item in items][-1]


def check_basket(trial: Trial) -> None:
    """The basket keeps every item, in order."""
    items, state = fill(trial)
    basket = state.get("basket", [])
    assert basket != items[-1:], "Only the last item is left: each update replaced the list."
    assert len(basket) <= len(items), (
        "Items were doubled. With a reducer, a node returns only what is new."
    )
    assert basket == items, f"We added {items}, and the basket holds {basket}."


def check_count(trial: Trial) -> None:
    """`count` is the number of items."""
    items, state = fill(trial)
    count = state.get("count")
    assert count != 1, "It is still 1: each update replaced the number. It needs a reducer too."
    assert count == len(items), f"We added {len(items)} items, and `count` is {count}."


def check_item(trial: Trial) -> None:
    """`item` holds only the newest."""
    items, state = fill(trial)
    assert state.get("item") == items[-1], "`item` should be replaced, so give it no reducer."


def check_threads(trial: Trial) -> None:
    """Another thread has a basket of its own."""
    fill(trial)
    basket = trial.run({"item": (item := trial.word())}, "other").get("basket")
    assert basket == [item], "Items of another thread got in. Keep them in the state alone."
