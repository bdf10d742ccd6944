"""Tools and the loop."""

from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from threadglass import PracticeModel

model = PracticeModel()


@tool
def multiply(a: int, b: int) -> int:
    """Multiply two whole numbers."""
    return a * b


def agent(state: MessagesState):
    return {"messages": [model.bind_tools([multiply]).invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node(agent)
builder.add_edge(START, "agent")
builder.add_node("tools", ToolNode([multiply]))
builder.add_conditional_edges("agent", tools_condition)
builder.add_edge("tools", "agent")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    question = {"messages": ["Use multiply with 6 and 7"]}
    for message in graph.invoke(question, {"configurable": {"thread_id": "1"}})["messages"]:
        message.pretty_print()
