"""Streaming modes."""

from langgraph.graph import END, START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()


class State(MessagesState):
    title: str


def answer(state: State):
    return {"messages": [model.invoke(state["messages"])]}


def give_title(state: State):
    return {"title": model.invoke([*state["messages"], "Summarise the conversation"]).text}


def after_answer(state: State):
    return END if state["messages"][0].text.endswith("?") else "give_title"


builder = StateGraph(State)
builder.add_node(answer)
builder.add_node(give_title)
builder.add_edge(START, "answer")
builder.add_conditional_edges("answer", after_answer, ["give_title", END])
graph = builder.compile()


def nodes_that_ran(text: str) -> list[str]:
    """Run the graph on this message, and list its nodes in the order in which they ran."""
    updates = graph.stream({"messages": [text]}, stream_mode="updates")
    return [node for update in updates for node in update]


def answer_tokens(text: str):
    """Run the graph on this message, and yield each piece of the answer's text as it comes."""
    for chunk, metadata in graph.stream({"messages": [text]}, stream_mode="messages"):
        if metadata["langgraph_node"] == "answer":
            yield chunk.text


if __name__ == "__main__":
    print(nodes_that_ran("I like tea"))
    print(list(answer_tokens("I like tea")))
