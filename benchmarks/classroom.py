"""A whole class on the real server, with a model that answers at once.

python -m benchmarks.classroom [STUDENTS:SECONDS_BETWEEN_TURNS ...]
"""

import asyncio
import statistics
import sys
import time

import psutil

from tests.support.app import App
from tests.support.crowd import chat, join, misplaced
from tests.support.fake_ollama import question_in
from threadglass import Workspace

from .setting import instant_model, prose, scratch

TURNS = 20


def measure(students, pause):
    with App("--share", environment={"STREAMLIT_SERVER_ADDRESS": "127.0.0.1"}) as app:
        tokens = [join(app, f"student {number}") for number in range(students)]
        server, started = psutil.Process(app.process.pid), time.perf_counter()
        server.cpu_percent()
        waits, faults = asyncio.run(chat(app, tokens, TURNS, pause, prose(19)))
        pace = len(waits) / (time.perf_counter() - started)
        busy, memory = server.cpu_percent(), server.memory_info().rss / 1e6
        faults += [line for line in app.log.splitlines() if "Traceback" in line]
    with Workspace.open() as workspace:
        faults += misplaced(workspace, students, TURNS)
    median, slow = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    return f"{pace:.1f} | {median:.2f} | {slow:.2f} | {busy:.0f} | {memory:.0f} | {len(faults)}"


def main(*loads):
    print(
        "| Students | Pause, s | Turns a second | Median, s | 95%, s | CPU, % | Memory, MB | "
        "Faults |"
    )
    print("| --- " * 8 + "|")
    for load in loads or ["30:10", "30:5", "30:3"]:
        students, pause = load.split(":")
        with instant_model() as ollama, scratch(ollama.url):
            ollama.otherwise = lambda request: [
                f"Re-{question_in(request).split()[0]} {prose(119)}"
            ]
            print(f"| {students} | {pause} | {measure(int(students), float(pause))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
