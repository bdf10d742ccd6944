import operator
from typing import Annotated, Any, TypedDict

from langgraph.graph import START, StateGraph

from ...state import merge_messages
from ..lesson import Lesson, Step
from ..sandbox import Sandbox


class Replacing(TypedDict):
    words: list[str]


class Appending(TypedDict):
    words: Annotated[list[str], operator.add]


def greet(state: Any) -> dict[str, list[str]]:
    return {"words": ["hello"]}


def run_twice(box: Sandbox, state: Any) -> str:
    builder = StateGraph(state).add_node(greet).add_edge(START, "greet")
    graph = builder.compile(box.workspace.checkpointer)
    config: Any = {"configurable": {"thread_id": state.__name__}}
    for word in ("one", "two"):
        words = box.workspace.loop.call(graph.ainvoke({"words": [word]}, config))["words"]
        box.note(f"Input [{word!r}], and then the state is {words}")
    return str(len(words))


def chat_twice(box: Sandbox) -> str:
    box.thread().configure(memory=False, tools={"calculate": "off", "get_weather": "off"})
    box.say("Good morning")
    box.say("Good night")
    return str(len(box.thread().messages()))


COUNTS = ("1", "2", "4")
LESSON = Lesson(
    "State and reducers",
    "A graph passes one state from node to node. A node returns an update, and each field's "
    "reducer decides what the update does to it.",
    [
        Step(
            "`words` is a plain list. We send one word, a node returns `['hello']`, and we do "
            "that twice in one thread. How many words are in the state?",
            lambda box: run_twice(box, Replacing),
            "1",
            "Without a reducer, each update replaces the field. Only the last one is left.",
            [Replacing, greet],
            COUNTS,
        ),
        Step(
            "The same again, but `words` now has the reducer `operator.add`. How many?",
            lambda box: run_twice(box, Appending),
            "4",
            "The reducer appends each update: two inputs and two greetings.",
            [Appending, greet],
            COUNTS,
        ),
        Step(
            "Now the real chat. You send two messages. How many are in its state?",
            chat_twice,
            "4",
            "Its reducer appends too. It also replaces a message whose id it knows, which is how "
            "editing works.",
            [merge_messages],
            COUNTS,
        ),
    ],
)
