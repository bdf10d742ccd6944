"""Seconds to the first token from a real Ollama, beside version 0.2.0 and the baseline app.

python -m benchmarks.first_token
"""

import random
import statistics
import time

from langgraph.store.memory import InMemoryStore

from tests.support.app import ROOT
from tests.support.http import free_port
from threadglass import PracticeEmbeddings
from threadglass.agent.models.ollama.provider import OllamaProvider
from threadglass.agent.settings import load_settings

from . import recipe_app
from .earlier import checkout, measured_in
from .setting import instant_model, prose, scratch
from .workloads import FACTS, question

SOURCE, MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct", "smollm2-135m-instruct"
TURNS = 60
SEEDED = 22  # of 0.2.0's turns, which come from the fake model to save time


def baseline():
    """Its usual turn, in the middle of such a chat."""
    store = InMemoryStore(index={"embed": PracticeEmbeddings(), "dims": 384, "fields": ["text"]})
    for number, fact in enumerate(FACTS):
        store.put(("memories", "alice"), str(number), {"text": fact})
    graph, rng = recipe_app.build_graph(store), random.Random(1)
    config = {"configurable": {"thread_id": "t", "user_id": "alice"}}
    past = [m for n in range(TURNS // 2) for m in (("user", question(n)), ("ai", prose(120, rng)))]
    graph.update_state(config, {"messages": past}, "agent")
    waits = []
    for topic in ("cello", "kayak", "loom", "camera"):
        asked = {"messages": [("user", f"Say one short sentence about my {topic}.")]}
        started, first = time.perf_counter(), None
        for _ in graph.stream(asked, config, stream_mode="messages"):
            first = first or time.perf_counter()
        waits.append(first - started)
    return statistics.median(waits[1:])


def chat_in(folder, real_url, fake, seeded):
    with scratch(real_url, MODEL):
        measured_in(folder, "seed", seeded, OLLAMA_BASE_URL=fake.url)
        turns = measured_in(folder, "long_chat", seeded, TURNS)[bool(seeded) :]
        return {
            "A usual turn (median)": statistics.median(wait for wait, _ in turns),
            "The slowest turn": max(wait for wait, _ in turns),
            "The slowest turn that summarises": max(wait for wait, folds in turns if folds),
            "A new thread, with 50 memories": measured_in(folder, "new_threads"),
        }


def main():
    real_url = f"http://127.0.0.1:{free_port()}"
    with instant_model() as fake, scratch(real_url, MODEL), checkout() as earlier:
        fake.models[f"{MODEL}:latest"] = ["completion"]
        server = OllamaProvider(load_settings())
        try:
            server.set_up(SOURCE, print)
            usual = baseline()
            now = chat_in(ROOT, real_url, fake, 0)
            before = chat_in(earlier, real_url, fake, SEEDED)
        finally:
            server.stop()
    print(f"| Seconds | Now | 0.2.0 | Times sooner than the baseline's {usual:.1f} |")
    print("| --- | --- | --- | --- |")
    for case, waited in now.items():
        print(f"| {case} | {waited:.2f} | {before[case]:.2f} | {usual / waited:.1f} |")


if __name__ == "__main__":
    main()
