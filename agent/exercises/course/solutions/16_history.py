"""History, replay and forking."""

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
    before = next(s for s in graph.get_state_history(config) if s.next == ("chat",))
    graph.invoke(None, before.config)


def go_back_and_send(config, turns: int, text: str):
    """Keep the first `turns` questions with their replies, and send `text` after them."""
    for saved in graph.get_state_history(config):
        if not saved.next and len(saved.values["messages"]) == 2 * turns:
            return graph.invoke({"messages": [text]}, saved.config)
    raise ValueError("The thread has fewer turns than that.")


if __name__ == "__main__":
    config = {"configurable": {"thread_id": "1"}}
    for text in ["My name is Ada", "I live in Bern"]:
        graph.invoke({"messages": [text]}, config)
    for saved in graph.get_state_history(config):
        print(len(saved.values["messages"]), "messages, next:", saved.next)
