import threading
from contextlib import suppress

from threadglass import Trial

LESSON = "resuming"
HINTS = [
    "Give each shop its own edge from `START`.",
    '`builder.add_edge(SHOPS, "choose")`, with a list, waits for all of them.',
    "Three nodes now write `offers` in one step, so it needs a reducer. `operator.or_` merges two "
    "dicts, and each node can then return only its own offer.",
]
SHOPS = ("north", "south", "west")


def check_at_once(trial: Trial) -> None:
    """All three shops are asked at the same time."""
    everyone = threading.Barrier(len(SHOPS), timeout=1)

    def price_at(shop: str, item: str) -> int:
        with suppress(threading.BrokenBarrierError):
            everyone.wait()
        return 1

    trial.program.price_at = price_at
    assert trial.run({"item": trial.word()}).get("offers"), "No shop was asked."
    assert not everyone.broken, "A shop was asked only after another had answered."


def check_best(trial: Trial) -> None:
    """`choose` runs once, and finds the cheapest of three offers."""
    for cheapest in SHOPS:
        prices = {shop: trial.random.randint(20, 99) for shop in SHOPS} | {cheapest: 7}
        trial.program.price_at = lambda shop, item, prices=prices: prices[shop]
        state = trial.run({"item": trial.word()}, cheapest)
        count = len(state.get("offers", ()))
        assert count == 3, f"There are {count} offers, and the reducer should keep all three."
        assert "best" in state, "`choose` never ran. It needs an edge from the shops."
        assert state["best"] == cheapest, (
            f"{cheapest} was cheapest, and {state['best']} was chosen."
        )
    steps = trial.graph.stream({"item": trial.word()}, trial.config(), stream_mode="updates")
    assert sum("choose" in step for step in steps) == 1, "`choose` ran more than once."
