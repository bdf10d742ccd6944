"""A whole class on the real server, with a model that answers at once.

python -m benchmarks.classroom [[0.2.0:]STUDENTS:SECONDS_BETWEEN_TURNS ...]
"""

import asyncio
import statistics
import sys
import time

import psutil

from tests.support.app import ROOT, App
from tests.support.crowd import chat, join, misplaced
from tests.support.fake_ollama import question_in
from threadglass import Workspace

from .earlier import checkout
from .setting import instant_model, prose, scratch

TURNS = 6
LOADS = ["75:10", "90:10", "0.2.0:20:10", "0.2.0:25:10"]


def measure(students, pause, code):
    local = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.1"}
    with App("--share", environment=local, folder=code) as app:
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
        "| Version | Students | Pause, s | Turns a second | Median, s | 95%, s | CPU, % | "
        "Memory, MB | Faults |"
    )
    print("| --- " * 9 + "|")
    for load in loads or LOADS:
        *version, students, pause = load.split(":")
        with instant_model() as ollama, scratch(ollama.url), checkout() as earlier:
            ollama.otherwise = lambda request: [
                f"Re-{question_in(request).split()[0]} {prose(119)}"
            ]
            row = measure(int(students), float(pause), earlier if version else ROOT)
            print(f"| {''.join(version) or 'Now'} | {students} | {pause} | {row} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
