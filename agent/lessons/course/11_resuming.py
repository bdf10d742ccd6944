import operator
from collections import Counter
from typing import Annotated, Any, TypedDict

from langgraph.graph import START, StateGraph

from ...threads.time_travel.branches import Branches
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


class Order(TypedDict):
    done: Annotated[list[str], operator.add]


def shop(box: Sandbox) -> Any:
    runs = box.kept.setdefault("runs", Counter())

    def pay(state: Order) -> Order:
        runs["pay"] += 1
        return {"done": ["paid"]}

    def ship(state: Order) -> Order:
        runs["ship"] += 1
        if runs["ship"] == 1:
            raise ConnectionError("the warehouse is offline")
        return {"done": ["shipped"]}

    graph = StateGraph(Order).add_sequence([pay, ship]).add_edge(START, "pay")
    return graph.compile(box.workspace.checkpointer)


def run(box: Sandbox, start: Order | None) -> list[str]:
    config = {"configurable": {"thread_id": "order-1"}}
    try:
        box.workspace.loop.call(shop(box).ainvoke(start, config))
    except ConnectionError as error:
        box.note(f"The run failed: {error}.")
    state = shop(box).get_state(config)
    runs = dict(box.kept["runs"])
    box.note(f"State: {state.values}. Next: {list(state.next)}. Runs so far: {runs}.")
    return list(state.values["done"])


def resume(box: Sandbox, start: Order | None) -> str:
    box.restart()
    box.note("The app restarts.")
    return str(run(box, start).count("paid"))


LESSON = Lesson(
    "Resuming after a failure",
    "A checkpoint is saved after each node, so a failure costs only the node that was running. "
    "This graph pays, and then ships.",
    [
        Step(
            "Shipping fails. Is the payment in the saved state?",
            lambda box: "paid" in run(box, {"done": []}),
            "Yes",
            "The pay node had finished, and its checkpoint says that ship is next.",
            [shop],
        ),
        Step(
            "After a restart, we run the thread with `None` as its input. How many payments are "
            "there in all?",
            lambda box: resume(box, None),
            "1",
            "`None` means: go on from the checkpoint. The chat's Resume button does the same.",
            [Branches.resume],
            ("1", "2"),
        ),
        Step(
            "Someone sends the order's input again instead. How many payments now?",
            lambda box: resume(box, {"done": []}),
            "2",
            "New input starts the graph from its beginning, on top of the saved state. Retrying "
            "is not resuming.",
            [run],
            ("1", "2"),
        ),
    ],
)
