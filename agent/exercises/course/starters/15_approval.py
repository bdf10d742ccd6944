"""Interrupt and resume.

`interrupt(question)` ends the run at a checkpoint. When the thread is run again with
`Command(resume=answer)`, the node starts over from its top, and this time `interrupt` returns
the answer.

Make `send` show the draft to a person, and send it only if the answer is `"yes"`. Then write
`answer`, which resumes the thread.
"""

from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

outbox = []  # stands for the mail server: what is put here has gone out


class Input(TypedDict):
    draft: str


class State(Input):
    sent: bool


def send(state: State):
    # TODO: ask first
    outbox.append(state["draft"])
    return {"sent": True}


builder = StateGraph(State, input_schema=Input)
builder.add_node(send)
builder.add_edge(START, "send")
graph = builder.compile(checkpointer=InMemorySaver())


def answer(config, reply: str):
    """Give the waiting thread the person's reply."""
    raise NotImplementedError  # TODO


if __name__ == "__main__":
    config = {"configurable": {"thread_id": "1"}}
    print(graph.invoke({"draft": "See you at noon"}, config), outbox)
    print(answer(config, "yes"), outbox)
