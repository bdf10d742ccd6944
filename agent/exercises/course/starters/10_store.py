"""The store and namespaces.

Checkpoints belong to one thread. The store lies outside all of them. Each item in it has a
*namespace* (a tuple of strings), a *key* and a *value* (a dict).

Make `remember` save each message that is no question, and make `chat` find all of this user's
facts, in any thread. A user may have a hundred. No other user may get them.
"""

import uuid
from dataclasses import dataclass

from langchain_core.messages import SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from threadglass import PracticeModel

model = PracticeModel()


@dataclass
class Context:
    user_id: str  # a node reads it as runtime.context.user_id


def remember(state: MessagesState, runtime: Runtime[Context]):
    text = state["messages"][-1].text
    if not text.endswith("?"):
        pass  # TODO: runtime.store.put(namespace, key, value)


def chat(state: MessagesState, runtime: Runtime[Context]):
    facts = []  # TODO: runtime.store.search(namespace) gives items, each with its .value
    system = SystemMessage("\n".join(["The user has told you:", *facts]))
    return {"messages": [model.invoke([system, *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_sequence([remember, chat])
builder.add_edge(START, "remember")
graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())

if __name__ == "__main__":
    for thread_id, text in [("1", "My name is Ada"), ("2", "What is my name?")]:
        config = {"configurable": {"thread_id": thread_id}}
        state = graph.invoke({"messages": [text]}, config, context=Context("ada"))
    print(state["messages"][-1].text)
