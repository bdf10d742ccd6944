"""A graph of your own, through our API and through `langgraph dev`.

python -m benchmarks.own_graph PATH_OF_THE_LANGGRAPH_COMMAND

Install that command in an environment of its own: pip install "langgraph-cli[inmem]"
"""

import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from tests.support.http import eventually, free_port
from threadglass import Token, Workspace

from .setting import median_seconds, prose, scratch

TURNS, MEASURED, CHECKPOINTS = 200, 15, 50
GRAPH = """
from itertools import cycle
from langchain_core.language_models import GenericFakeChatModel
from langgraph.graph import START, MessagesState, StateGraph

model = GenericFakeChatModel(messages=cycle(["A short reply that comes at once."]))

async def chat(state):
    return {"messages": [await model.ainvoke(state["messages"])]}

graph = StateGraph(MessagesState).add_node(chat).add_edge(START, "chat").compile()
"""
OFFLINE = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "OTEL_ENABLED": "false",
}


def first_token(events, is_token):
    """Seconds until the first. It reads them all, so that the turn has ended."""
    started = time.perf_counter()
    return [time.perf_counter() - started for event in events() if is_token(event)][0]  # noqa: RUF015


def measure(turn, history):
    waits = [turn() for _ in range(TURNS)]
    return {
        "First token, early in a thread": statistics.median(waits[1 : MEASURED + 1]),
        f"First token, at turn {TURNS}": statistics.median(waits[-MEASURED:]),
        f"The last {CHECKPOINTS} checkpoints, as the timeline lists them": median_seconds(history),
    }


def ours(folder):
    with Workspace.open(graph=folder) as workspace:
        thread = workspace.user("alice").thread("t")

        def turn():
            return first_token(lambda: thread.stream(prose(20)), lambda e: isinstance(e, Token))

        def states():
            return [thread.state(step.id) for step in thread.checkpoints(CHECKPOINTS)]

        rows = measure(turn, lambda: thread.checkpoints(CHECKPOINTS))
        return rows | {"The same, each with its whole state": median_seconds(states)}


@contextmanager
def dev_server(command, folder):
    port = free_port()
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LANG")} | OFFLINE
    arguments = [command, "dev", "--no-browser", "--no-reload", "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = psutil.Popen(arguments, cwd=folder, env=environment, **quiet)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as api:

            def is_up():
                with suppress(httpx.TransportError):
                    return api.get("/ok").is_success

            eventually(is_up, 60)
            yield api
    finally:
        for process in (*server.children(recursive=True), server):
            process.kill()


def theirs(command, folder):
    with dev_server(command, folder) as api:
        thread = f"/threads/{api.post('/threads', json={}).json()['thread_id']}"

        def events():
            body = {"assistant_id": "chat", "stream_mode": ["messages-tuple"]}
            body["input"] = {"messages": [{"role": "user", "content": prose(20)}]}
            with api.stream("POST", f"{thread}/runs/stream", json=body) as response:
                yield from response.iter_lines()

        def history():
            found = api.post(f"{thread}/history", json={"limit": CHECKPOINTS}).json()
            assert len(found) == CHECKPOINTS

        return [*measure(lambda: first_token(events, "event: messages".__eq__), history).values()]


def main(command):
    with scratch("http://127.0.0.1:1") as folder:
        (folder / "chat.py").write_text(GRAPH)
        config = {"dependencies": ["."], "graphs": {"chat": "./chat.py:graph"}}
        (folder / "langgraph.json").write_text(json.dumps(config))
        rows, peer = ours(folder), theirs(command, folder)
    print("| Milliseconds | Threadglass | `langgraph dev` | Ratio |\n| --- | --- | --- | --- |")
    for (case, mine), other in zip(rows.items(), [*peer, peer[-1]], strict=True):
        print(f"| {case} | {mine * 1000:.1f} | {other * 1000:.0f} | {mine / other:.3f} |")


if __name__ == "__main__":
    main(sys.argv[1])
