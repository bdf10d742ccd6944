"""History, replay and forking.

`graph.get_state_history(config)` yields every checkpoint of a thread, the newest first. Each has
its `.values`, the `.next` nodes to run, and a `.config` that names it. Run from that config, and
the thread grows a new branch there. The old one stays. With `None` as its input, a run only
does what was next.

Write `regenerate` and `go_back_and_send`.
"""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()


def chat(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_edge(START, "chat")
graph = builder.compile(checkpointer=InMemorySaver())


def regenerate(config):
    """Have the model answer the last message again, in place of its last reply."""
    raise NotImplementedError  # TODO: replay


def go_back_and_send(config, turns: int, text: str):
    """Keep the first `turns` questions with their replies, and send `text` after them."""
    raise NotImplementedError  # TODO: fork


if __name__ == "__main__":
    config = {"configurable": {"thread_id": "1"}}
    for text in ["My name is Ada", "I live in Bern"]:
        graph.invoke({"messages": [text]}, config)
    for saved in graph.get_state_history(config):
        print(len(saved.values["messages"]), "messages, next:", saved.next)
