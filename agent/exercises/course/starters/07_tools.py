"""Tools and the loop.

A model cannot run a tool. It asks for one, the graph runs it, and the result goes back to the
model, which may then ask again. That loop is what makes an agent.

Offer `multiply` to the model, add a node that runs tools, and close the loop. To try it with the
practice model, say "Use multiply with 6 and 7".
"""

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
    # TODO: tell the model about the tool
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node(agent)
builder.add_edge(START, "agent")
# TODO: add a node called "tools", the way to it, and the way back
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    question = {"messages": ["Use multiply with 6 and 7"]}
    for message in graph.invoke(question, {"configurable": {"thread_id": "1"}})["messages"]:
        message.pretty_print()
