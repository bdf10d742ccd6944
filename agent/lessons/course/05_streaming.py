from typing import Any

from langgraph.graph import START, MessagesState, StateGraph

from ...graphs.stream_to_events import stream_turn
from ...models.provider import Sampling
from ...text.preview import preview
from ..lesson import Lesson, Step
from ..sandbox import Sandbox

COUNTS = ("One", "Two", "More")


async def events_of(box: Sandbox, mode: Any) -> list[Any]:
    models = box.workspace.models.registry
    model = models.chat(await models.describe(None), Sampling(max_tokens=30))

    async def agent(state: MessagesState) -> dict[str, Any]:
        return {"messages": [await model.ainvoke(state["messages"])]}

    builder = StateGraph(MessagesState).add_node(agent).add_edge(START, "agent")
    graph = builder.compile(box.workspace.checkpointer)
    question: Any = {"messages": [("user", "Describe the sea in one sentence.")]}
    config: Any = {"configurable": {"thread_id": mode}}
    return [event async for event in graph.astream(question, config, stream_mode=mode)]


def count(box: Sandbox, mode: str) -> str:
    events = box.wait_for(events_of(box, mode))
    for event in events[:5]:
        box.note(preview(repr(event[0].text) if mode == "messages" else _brief(event), 200))
    box.note(f"Events in all: {len(events)}")
    return COUNTS[min(len(events), 3) - 1]


def _brief(event: dict[str, Any]) -> str:
    parts = {
        k: _brief(v) if isinstance(v, dict) else f"[{', '.join(m.type for m in v)}]"
        for k, v in event.items()
    }
    return "{" + ", ".join(f"{name}: {part}" for name, part in parts.items()) + "}"


LESSON = Lesson(
    "Streaming modes",
    "One run can be watched in several ways. Here a graph with a single node answers a single "
    "question, three times.",
    [
        Step(
            'How many events does `stream_mode="updates"` give?',
            lambda box: count(box, "updates"),
            "One",
            "One for each node that ran, holding only what that node returned.",
            [events_of],
            COUNTS,
        ),
        Step(
            'And `stream_mode="values"`?',
            lambda box: count(box, "values"),
            "Two",
            "The whole state: once with the question in it, and again after the node.",
            [events_of],
            COUNTS,
        ),
        Step(
            'And `stream_mode="messages"`?',
            lambda box: count(box, "messages"),
            "More",
            "One for each token, while the node is still running. The chat page asks for several "
            "modes at once.",
            [stream_turn],
            COUNTS,
        ),
    ],
)
