"""Seconds to the first token from a real Ollama, beside version 0.2.0 and the baseline app.

python -m benchmarks.first_token

To save time, the start of each chat comes from the fake server.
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
TURNS = 25
SHORT_PAUSE, LONG_PAUSE = 30, 300


def baseline():
    """Its usual turn, in a chat as long as ours."""
    store = InMemoryStore(index={"embed": PracticeEmbeddings(), "dims": 384, "fields": ["text"]})
    for number, fact in enumerate(FACTS):
        store.put(("memories", "alice"), str(number), {"text": fact})
    graph, rng = recipe_app.build_graph(store, num_predict=20), random.Random(1)
    config = {"configurable": {"thread_id": "t", "user_id": "alice"}}
    past = [m for n in range(TURNS) for m in (("user", question(n)), ("ai", prose(120, rng)))]
    graph.update_state(config, {"messages": past}, "agent")
    waits = []
    for topic in ("cello", "kayak", "loom"):
        asked = {"messages": [("user", f"Say one short sentence about my {topic}.")]}
        started, first = time.perf_counter(), None
        for _ in graph.stream(asked, config, stream_mode="messages"):
            first = first or time.perf_counter()
        waits.append(first - started)
    return statistics.median(waits[1:])


def chat_in(folder, real_url, fake, pause):
    with scratch(real_url, MODEL):
        start = measured_in(folder, "seed", OLLAMA_BASE_URL=fake.url)
        return measured_in(folder, "long_chat", start, pause)


def new_thread_in(folder, real_url):
    with scratch(real_url, MODEL):
        return measured_in(folder, "new_threads")


def main():
    real_url = f"http://127.0.0.1:{free_port()}"
    with instant_model() as fake, scratch(real_url, MODEL), checkout() as earlier:
        fake.models[f"{MODEL}:latest"] = ["completion"]
        server = OllamaProvider(load_settings())
        try:
            server.set_up(SOURCE, print)
            usual = baseline()
            print("The baseline takes", usual)
            before, hurried = (chat_in(f, real_url, fake, SHORT_PAUSE) for f in (earlier, ROOT))
            patient = chat_in(ROOT, real_url, fake, LONG_PAUSE)
            new = [new_thread_in(folder, real_url) for folder in (ROOT, earlier)]
        finally:
            server.stop()
    rows = {
        "A usual turn, in a full window": [
            statistics.median(turn[0] for turn in turns)
            for turns in (hurried[:-1] + patient[:-1], before[:-1])
        ],
        f"The turn that summarises, after {SHORT_PAUSE} s": [hurried[-1][0], before[-1][0]],
        f"The same, after {patient[-1][2]:.0f} s": [patient[-1][0], before[-1][0]],
        "A new thread with 50 memories, after 5 s": new,
    }
    print(f"| Seconds | Now | 0.2.0 | Times sooner than the baseline's {usual:.1f} |")
    print("| --- | --- | --- | --- |")
    for case, (now, then) in rows.items():
        print(f"| {case} | {now:.2f} | {then:.2f} | {usual / now:.1f} |")


if __name__ == "__main__":
    main()
