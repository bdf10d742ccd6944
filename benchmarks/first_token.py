"""Seconds to the first token from a real Ollama, late in a thread, with memories recalled.

python -m benchmarks.first_token

A tiny model rambles, so the first 20 turns of both threads come from the fake server, word for
word the same. Then both apps go on with the real one.
"""

import random
import statistics
import time

from langgraph.store.memory import InMemoryStore

from tests.support.http import free_port
from threadglass import Step, Token, Workspace
from threadglass.agent.models.ollama.provider import OllamaProvider
from threadglass.agent.settings import load_settings

from . import recipe_app
from .setting import instant_model, prose, scratch

SOURCE, MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct", "smollm2-135m-instruct"
TOPICS = ["cello", "kayak", "greenhouse", "motorbike", "telescope", "sourdough", "aquarium", "loom"]
FACTS = [
    fact.format(topic)
    for topic in TOPICS
    for fact in ("My {} is ten years old", "I got my {} from my aunt", "I tend my {} on Sundays")
]
QUESTIONS = [f"Say one short sentence about my {topic}." for topic in TOPICS]
TURNS = 4


def history():
    rng = random.Random(1)
    return [(prose(20, rng), prose(120, rng)) for _ in range(20)]


def timed_turn(thread, text):
    """(seconds, whether it summarised first)"""
    started, run, steps = time.perf_counter(), thread.start(text), []
    for event in run:
        steps.append(event)
        if isinstance(event, Token):
            break
    waited = time.perf_counter() - started
    deadline = time.monotonic() + 3
    while not run.done and time.monotonic() < deadline:
        time.sleep(0.05)
    run.stop()
    run.result()
    return waited, Step("summarise") in steps


def ours(fake, real_url):
    with Workspace.open() as workspace:
        alice = workspace.user("alice")
        alice.learning = "off"
        for question, reply in history():
            fake.will(reply)
            alice.thread("t").send(question)
        alice.learning = "automatic"
        for fact in FACTS:
            alice.memories.add(fact)
        alice.memories.search("index now")

    rows = {}
    with Workspace.open(ollama_base_url=real_url) as workspace:
        thread, waits = workspace.user("alice").thread("t"), []
        for question in QUESTIONS[: TURNS + 1]:
            waits.append(timed_turn(thread, question)[0])
            workspace.wait()
        rows["Usual turn, after learning has run"] = statistics.median(waits[1:])
        timed_turn(thread, QUESTIONS[5])
        waits = []
        for question in QUESTIONS[6:]:
            time.sleep(1)
            last = thread.messages()[-2].id
            assert workspace.learner.unread(thread, [last]), "learning should still be running"
            waits.append(timed_turn(thread, question)[0])
        rows["Sent while learning is running"] = statistics.median(waits)
        workspace.user("alice").learning = "off"
        workspace.wait()
        while not (turn := timed_turn(thread, f"{prose(500)}. Say OK."))[1]:
            pass
        rows["The turn that writes a summary"] = turn[0]
        rows["The turn after a summary"] = timed_turn(thread, QUESTIONS[0])[0]
    return rows


def theirs(embedder):
    def embed(texts):
        return embedder.documents(texts).tolist()

    store = InMemoryStore(index={"embed": embed, "dims": 384, "fields": ["text"]})
    for number, fact in enumerate(FACTS):
        store.put(("memories", "alice"), str(number), {"text": fact})
    graph = recipe_app.build_graph(store)
    config = {"configurable": {"thread_id": "t", "user_id": "alice"}}
    past = [pair for question, reply in history() for pair in (("user", question), ("ai", reply))]
    graph.update_state(config, {"messages": past}, "agent")
    waits = []
    for question in QUESTIONS[: TURNS + 1]:
        started, first = time.perf_counter(), None
        for _ in graph.stream({"messages": [("user", question)]}, config, stream_mode="messages"):
            first = first or time.perf_counter()
        waits.append(first - started)
    return statistics.median(waits[1:])


def main():
    real_url = f"http://127.0.0.1:{free_port()}"
    with instant_model() as fake, scratch(fake.url, MODEL):
        fake.models[f"{MODEL}:latest"] = ["completion"]
        server = OllamaProvider(load_settings(ollama_base_url=real_url))
        try:
            server.set_up(SOURCE, print)
            rows = ours(fake, real_url)
            with scratch(real_url, MODEL), Workspace.open() as workspace:
                usual = theirs(workspace.embedder)
        finally:
            server.stop()
    print(
        f"| Case | Seconds | Times sooner than the baseline's {usual:.1f} s |\n| --- | --- | --- |"
    )
    for case, waited in rows.items():
        print(f"| {case} | {waited:.2f} | {usual / waited:.1f} |")


if __name__ == "__main__":
    main()
