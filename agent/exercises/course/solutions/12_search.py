"""Search by meaning."""

import uuid
from dataclasses import dataclass

from langchain_core.messages import SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from threadglass import PracticeEmbeddings, PracticeModel

model = PracticeModel()
embeddings = PracticeEmbeddings()  # its vectors have 384 dimensions


@dataclass
class Context:
    user_id: str


def chat(state: MessagesState, runtime: Runtime[Context]):
    namespace, text = ("facts", runtime.context.user_id), state["messages"][-1].text
    items = runtime.store.search(namespace, query=text, limit=3)
    system = SystemMessage("\n".join(["The user has told you:", *(i.value["text"] for i in items)]))
    if not text.endswith("?"):
        runtime.store.put(namespace, uuid.uuid4().hex, {"text": text})
    return {"messages": [model.invoke([system, *state["messages"]])]}


store = InMemoryStore(index={"embed": embeddings, "dims": 384, "fields": ["text"]})
builder = StateGraph(MessagesState, context_schema=Context)
builder.add_node(chat)
builder.add_edge(START, "chat")
graph = builder.compile(checkpointer=InMemorySaver(), store=store)

if __name__ == "__main__":
    for fact in ["I play chess", "I own a canoe", "I work as a nurse", "I am vegetarian"]:
        store.put(("facts", "ada"), fact, {"text": fact})
    for item in store.search(("facts", "ada"), query="What should I cook?"):
        print(item.score, item.value)
