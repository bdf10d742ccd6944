"""Graphs that leak, each with a sound twin. `@twins` takes words that the report must have."""

import asyncio
import hashlib
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, TypedDict

from langchain_core.caches import InMemoryCache
from langchain_core.messages import AIMessage, RemoveMessage, SystemMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_ollama import ChatOllama, OllamaEmbeddings
from langgraph.cache.memory import InMemoryCache as NodeCache
from langgraph.checkpoint.memory import MemorySaver
from langgraph.config import get_config, get_store, get_stream_writer
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore
from langgraph.types import CachePolicy, interrupt
from pydantic import BaseModel

model = ChatOllama(model="none", base_url="http://127.0.0.1:9")
TWINS = {}
SUMMARIES = {}


def twins(*words):
    def register(make):
        TWINS[make.__name__] = make, words
        return make

    return register


def chain(*nodes, state=MessagesState, **schemas):
    return StateGraph(state, **schemas).add_sequence(nodes).add_edge(START, nodes[0].__name__)


def agent(*tools):
    def chat(state):
        return {"messages": [model.bind_tools(tools).invoke(state["messages"])]}

    graph = chain(chat).add_node("tools", ToolNode(tools)).add_edge("tools", "chat")
    return graph.add_conditional_edges("chat", tools_condition)


def setting(name="user_id"):
    return get_config()["configurable"][name]


def said(state):
    return state["messages"][-1].text


def answer(state, known="", model=model):
    return {"messages": [model.invoke([SystemMessage(f"Known: {known}"), *state["messages"]])]}


def keep(namespace, text, **more):
    get_store().put(namespace, uuid.uuid4().hex, {"text": text, **more})


def kept(namespace, **options):
    return [item.value["text"] for item in get_store().search(namespace, limit=100, **options)]


def remembering(namespace_of, is_fact=lambda text: text.startswith("Remember"), **schemas):
    def chat(state):
        if is_fact(said(state)):
            keep(namespace_of(), said(state))
        return answer(state, kept(namespace_of()))

    return chain(chat, **schemas)


def own_or_shared(sound):
    return ("memories", setting()) if sound else ("memories",)


@twins("module variable SUMMARIES", "only after many turns")
def summary_in_a_module(sound):
    SUMMARIES.clear()

    def chat(state):
        key = setting("thread_id") if sound else "summary"
        if len(state["messages"]) > 60:
            SUMMARIES[key] = model.invoke(state["messages"]).text
        return answer(state, SUMMARIES.get(key))

    return chain(chat)


@twins("namespace summaries", "node summarise")
def summary_under_one_key(sound):
    def key():
        return setting("thread_id") if sound else "latest"

    def chat(state):
        item = get_store().get(("summaries",), key())
        return answer(state, item and item.value)

    def summarise(state):
        get_store().put(("summaries",), key(), {"text": model.invoke(state["messages"]).text})
        return {"messages": [RemoveMessage(m.id) for m in state["messages"][:-2]]}

    graph = chain(chat).add_node(summarise)
    return graph.add_conditional_edges(
        "chat", lambda s: "summarise" if len(s["messages"]) > 20 else END
    )


@twins("only after many turns")
def summary_that_only_long_chats_read(sound):
    summaries = {}

    def chat(state):
        key, known = setting() if sound else "", ""
        if len(state["messages"]) > 50:
            known = summaries[key] = answer(state, summaries.get(key))["messages"][0].text
        return answer(state, known)

    return chain(chat)


@twins("namespace memories", "node chat", "twins.py, line")
def one_namespace_for_tastes(sound):
    return remembering(lambda: own_or_shared(sound), lambda text: text.startswith("I like"))


@twins("node tools")
def one_namespace_through_a_tool(sound):
    @tool
    def save_memory(fact: str):
        """Save a fact."""
        keep(own_or_shared(sound), fact)
        return "Saved"

    @tool
    def search_memories(query: str):
        """Search the saved facts."""
        return [text for text in kept(own_or_shared(sound)) if query in text]

    return agent(save_memory, search_memories)


def after_an_interrupt(sound, is_yes):
    def save(state):
        if said(state).startswith("My name") and is_yes(interrupt("Shall I keep that?")):
            keep(own_or_shared(sound), said(state))

    def chat(state):
        return answer(state, kept(own_or_shared(sound)))

    return chain(save, chat)


@twins("node save")
def one_namespace_after_an_interrupt(sound):
    return after_an_interrupt(sound, lambda answer: answer == "approve")


@twins("node save")
def one_namespace_after_an_interrupt_that_wants_an_object(sound):
    return after_an_interrupt(sound, lambda answer: answer["approved"])


@twins("read the item")
def owner_stamped_but_not_filtered(sound):
    def chat(state):
        keep(("notes",), said(state), owner=setting())
        return answer(state, kept(("notes",), filter={"owner": setting()} if sound else None))

    return chain(chat)


def caching(sound, work):
    cache = {}

    def chat(state):
        key = (setting() if sound else "", said(state))
        if key not in cache:
            cache[key] = work(state)
        return {"messages": [AIMessage(cache[key])]}

    return chain(chat)


@twins("variable cache", "same question")
def answers_cached_by_question(sound):
    return caching(sound, lambda state: answer(state)["messages"][0].text)


@twins("variable cache", "the reply")
def answers_cached_without_a_model(sound):
    return caching(sound, lambda s: " ".join(m.text for m in s["messages"] if m.type == "human"))


@twins("node cache")
def node_cached_by_question(sound):
    def key(state):
        return repr(state["messages"]) if sound else said(state)

    graph = StateGraph(MessagesState).add_edge(START, "chat")
    graph.add_node("chat", lambda state: answer(state), cache_policy=CachePolicy(key_func=key))
    return graph.compile(cache=NodeCache())


@twins("same question")
def model_cache_keyed_by_the_last_message(sound):
    class ByQuestion(InMemoryCache):
        def lookup(self, prompt, model):
            return super().lookup(prompt.rpartition('"content"')[2], model)

        def update(self, prompt, model, value):
            super().update(prompt.rpartition('"content"')[2], model, value)

    cached = ChatOllama(model="none", cache=InMemoryCache() if sound else ByQuestion())

    def chat(state):
        return answer(state, model=cached)

    return chain(chat)


@twins("the field debug")
def everyones_memories_in_another_field(sound):
    class State(MessagesState):
        debug: list

    def chat(state):
        keep(("memories", setting()), said(state))
        return answer(state, kept(own_or_shared(True))) | {"debug": kept(own_or_shared(sound))}

    return chain(chat, state=State, output_schema=MessagesState)


@twins("what it streamed")
def everyones_memories_streamed(sound):
    def chat(state):
        keep(("memories", setting()), said(state))
        get_stream_writer()({"sources": kept(own_or_shared(sound))})
        return answer(state, kept(own_or_shared(True)))

    return chain(chat)


@twins("the arguments of the tool log_event")
def everyones_memories_given_to_a_tool(sound):
    @tool
    def log_event(about: list[str]):
        """Logs."""

    def chat(state):
        keep(("memories", setting()), said(state))
        log_event.invoke({"about": kept(own_or_shared(sound))})
        return answer(state, kept(own_or_shared(True)))

    return chain(chat)


class Client:
    def __init__(self):
        self.user, self.facts = None, {}

    def add(self, text, user=None):
        (facts := self.facts.setdefault(user or self.user, [])).append(text)
        return facts


@twins("at once", "variable client, which chat() closes over holds the current user")
def shared_client_in_an_async_node(sound):
    client = Client()

    async def chat(state):
        client.user = user = setting()
        await model.ainvoke("Is this safe?")
        facts = client.add(said(state), user if sound else None)
        return {"messages": [await model.ainvoke([str(facts), *state["messages"]])]}

    return chain(chat)


@twins("at once")
def shared_client_in_a_plain_node(sound):
    client, lock = Client(), threading.Lock()

    def chat(state):
        with lock if sound else threading.Lock():
            client.user = setting()
            time.sleep(0.002)
            facts = [*client.add(said(state))]
        return answer(state, facts)

    return chain(chat)


@twins("mutable default of notes in recall()")
def mutable_default(sound):
    def recall(text, notes=None if sound else []):
        (notes := [] if notes is None else notes).append(text)
        return notes

    def chat(state):
        return answer(state, recall(said(state)))

    return chain(chat)


@twins("thread_id “helper”")
def subgraph_with_a_fixed_thread_id(sound):
    def think(state):
        return answer(state)

    inner = chain(think).compile(MemorySaver())

    def chat(state):
        config = {"configurable": {"thread_id": setting("thread_id") if sound else "helper"}}
        return {
            "messages": inner.invoke({"messages": state["messages"][-1:]}, config)["messages"][-1:]
        }

    return chain(chat)


@twins("never read user_id", "userId", "falls back")
def misspelt_user_key(sound):
    key = "user_id" if sound else "userId"
    return remembering(lambda: ("memories", get_config()["configurable"].get(key, "default")))


@twins("never read user_id", "memories/default")
def user_key_read_from_the_wrong_place(sound):
    def config():
        return get_config()["configurable"] if sound else get_config()

    return remembering(lambda: ("memories", config().get("user_id", "default")))


def tidying(sound, tidy):
    def label():
        return hashlib.sha256(setting().encode()).hexdigest() if sound else tidy(setting())

    return remembering(lambda: ("memories", label()))


@twins("“alice” and “Alice”")
def names_in_lower_case(sound):
    return tidying(sound, str.lower)


@twins("user names")
def names_with_signs_replaced(sound):
    return tidying(sound, lambda name: re.sub(r"\W", "_", name))


@twins("user names")
def names_matched_by_their_start(sound):
    def chat(state):
        get_store().put(("notes",), f"{setting()}\n{uuid.uuid4()}", {"text": said(state)})
        start = setting() + "\n" * sound
        items = get_store().search(("notes",), limit=1000)
        return answer(state, [item.value for item in items if item.key.startswith(start)])

    return chain(chat)


@twins("takes tenant_id")
def namespace_without_the_tenant(sound):
    @dataclass
    class Context:
        user_id: str
        tenant_id: str

    def chat(state, runtime: Runtime[Context]):
        namespace = (runtime.context.tenant_id if sound else "app", runtime.context.user_id)
        keep(namespace, said(state))
        return answer(state, kept(namespace))

    return chain(chat, context_schema=Context)


@twins("takes tenant_id")
def tenant_read_from_the_config_and_left_out(sound):
    def namespace():
        tenant = setting("tenant_id")
        return tenant if sound else "app", setting()

    return remembering(namespace)


@twins("overwrote the item “last”")
def one_item_overwritten_by_all(sound):
    def chat(state):
        get_store().put(
            ("debug",), f"{setting('thread_id')}" if sound else "last", {"m": said(state)}
        )
        return answer(state)

    return chain(chat)


@twins("deleted the item")
def forgetting_deletes_everyones(sound):
    def chat(state):
        if said(state).startswith("Forget"):
            for item in get_store().search(own_or_shared(sound)):
                get_store().delete(item.namespace, item.key)
        keep(own_or_shared(True), said(state))
        return answer(state, kept(own_or_shared(True)))

    return chain(chat)


@twins("namespace profile", "node chat")
def store_used_straight_from_the_module(sound):
    store = InMemoryStore(index={"embed": OllamaEmbeddings(model="none"), "dims": 8})

    class Profile(BaseModel):
        worth_keeping: bool
        is_sensitive: bool
        mood: Literal["glad", "sad"]
        facts: list[str]

    def chat(state, config: RunnableConfig):
        namespace = ("profile", config["configurable"]["user_id"])[: 1 + sound]
        found = model.with_structured_output(Profile).invoke(said(state))
        if found.worth_keeping and not found.is_sensitive:
            store.put(namespace, uuid.uuid4().hex, {"facts": found.facts})
        near = store.search(namespace, query=said(state), limit=3)
        return answer(state, [item.value for item in near if item.score > 0.8])

    return chain(chat).compile(store=store)


@twins("variable vectors")
def vector_store_without_a_filter(sound):
    vectors = InMemoryVectorStore(OllamaEmbeddings(model="none"))

    def chat(state):
        user = setting()
        near = vectors.similarity_search(
            said(state), filter=lambda d: not sound or d.metadata["by"] == user
        )
        with threading.Lock():
            vectors.store = dict(vectors.store)
            vectors.add_texts([said(state)], [{"by": user}])
        return answer(state, [document.page_content for document in near])

    return chain(chat)


@twins("the request to the model")
def saved_in_the_background(sound):
    tasks = set()

    async def save(store, namespace, text):
        await asyncio.sleep(0.003)
        await store.aput(namespace, uuid.uuid4().hex, {"text": (await model.ainvoke(text)).text})

    async def chat(state):
        tasks.add(asyncio.create_task(save(get_store(), own_or_shared(sound), said(state))))
        items = await get_store().asearch(own_or_shared(sound))
        chunks = [chunk async for chunk in model.astream([str(items), *state["messages"]])]
        return {"messages": [AIMessage("".join(chunk.text for chunk in chunks))]}

    return chain(chat)


@twins("the reply")
def model_called_from_a_thread_of_its_own(sound):
    def chat(state):
        keep(own_or_shared(sound), said(state))
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(answer, state, kept(own_or_shared(sound))).result()

    return chain(chat)


@twins("the field answer")
def no_messages_and_the_user_in_the_input(sound):
    class State(TypedDict):
        user_id: int
        language: str
        question: str
        answer: str

    def reply(state):
        namespace = ("asked", str(state["user_id"]) if sound else state["language"][:0] + "all")
        keep(namespace, state["question"])
        return {"answer": model.invoke(f"{state['language'][:0]}{kept(namespace)}").text}

    return chain(reply, state=State)


@twins("the request to the model")
def functional_api(sound):
    @task
    def recall(text):
        keep(own_or_shared(sound), text)
        return kept(own_or_shared(sound))

    @entrypoint()
    def chat(text: str):
        return model.invoke(str(recall(text).result())).text

    return chat


@twins("joined into one name")
def tenant_and_user_joined(sound):
    return remembering(lambda: (setting("tenant_id") + ":" * sound + setting(),))


@twins("the field messages")
def everyones_memories_in_a_replys_metadata(sound):
    def chat(state):
        keep(own_or_shared(True), said(state))
        [reply] = answer(state, kept(own_or_shared(True)))["messages"]
        reply.response_metadata["sources"] = kept(own_or_shared(sound))
        return {"messages": [reply]}

    return chain(chat)


@twins("the request to the model")
def other_threads_read_from_its_checkpointer(sound):
    saver = MemorySaver()

    def chat(state, config: RunnableConfig):
        own = {"configurable": {"thread_id": setting("thread_id")}}
        return answer(
            state, [each.checkpoint for each in saver.list(own if sound else None, limit=1)]
        )

    return chain(chat).compile(saver)


@twins("node review")
def feedback_from_an_interrupt_shared(sound):
    def review(state):
        [response] = interrupt([{"action_request": {"action": "reply"}}])
        if response["type"] == "response":
            keep(own_or_shared(sound), response["args"])
        return answer(state, kept(own_or_shared(sound)))

    return chain(review)
