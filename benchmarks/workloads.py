"""Work that is timed on two versions. It uses only what both have. earlier.py runs it."""

import json
import os
import random
import statistics
import sys
import threading
import time
from pathlib import Path

import psutil

from agent.events import Step, Token
from agent.workspace import Workspace

REPLY_TOKENS = 120
TOPICS = ["cello", "kayak", "greenhouse", "motorbike", "telescope", "sourdough", "aquarium", "loom"]
TOPICS += ["bicycle", "camera"]
FORMS = ["My {} is ten years old", "I got my {} from my aunt", "I tend my {} on Sundays"]
FORMS += ["My {} is green", "I keep my {} in the shed"]
FACTS = [form.format(topic) for topic in TOPICS for form in FORMS]
PLACES = ["harbour", "mountain", "library", "market", "forest", "station"]


def question(number):
    topic, place = TOPICS[number % len(TOPICS)], PLACES[number // len(TOPICS) % len(PLACES)]
    return (
        f"Please write a long story, in plain words and with a happy ending, about a day on which "
        f"a {topic} was lost near a {place} and then found again by a child."
    )


def importing(file):
    data, times = Path(file).read_bytes(), []
    with Workspace.open() as workspace:
        for number in range(3):
            started = time.perf_counter()
            workspace.user("importer").import_thread(data, f"{Path(file).stem}-{number}")
            times.append(time.perf_counter() - started)
    return statistics.median(times)


def fill(file, megabytes):
    """With copies of a long thread, and three short ones to delete."""
    with Workspace.open() as workspace:
        user, number = workspace.user("alice"), 0
        source = user.import_thread(Path(file).read_bytes(), "long")
        for short in range(3):
            for turn in range(10):
                user.thread(f"short-{short}").send(f"zqmarker{short}x {question(turn)}")
        while os.path.getsize(workspace.location) < float(megabytes) * 1e6:  # noqa: PTH202
            source.fork(f"fork-{(number := number + 1)}")


def deleting():
    """Medians of the seconds, the megabytes written, and the longest turn of another user."""

    def chat():
        while not done.is_set():
            started = time.perf_counter()
            workspace.user("bob").thread("t").send("hello")
            turns.append(time.perf_counter() - started)
            done.wait(0.1)

    rows, process = [], psutil.Process()
    with Workspace.open() as workspace:
        workspace.user("bob").learning = "off"
        workspace.user("bob").thread("t").send("hello")
        for short in range(3):
            done, turns = threading.Event(), []
            (other := threading.Thread(target=chat)).start()
            started, written = time.perf_counter(), process.io_counters().write_chars
            workspace.user("alice").thread(f"short-{short}").delete()
            took, written = (
                time.perf_counter() - started,
                process.io_counters().write_chars - written,
            )
            done.set()
            other.join()
            rows.append((took, written / 1e6, max(turns)))
        location = Path(workspace.location)
    assert not any(b"marker" in f.read_bytes() for f in location.parent.glob("threadglass.db*"))
    return [*map(statistics.median, zip(*rows, strict=True))]


def _turn(thread, text):
    """(seconds to the first token, whether it summarised). A tiny model rambles, so it is
    stopped."""
    started, run, first, tokens, folds = time.perf_counter(), thread.start(text), None, 0, False
    for event in run:
        folds |= event == Step("summarise")
        if isinstance(event, Token):
            first = first or time.perf_counter() - started
            if (tokens := tokens + 1) == REPLY_TOKENS:
                run.stop()
    return first, folds


def _read(workspace, seconds):
    """The pause ends early once nothing is going on, since the rest would change nothing."""
    preparer = getattr(workspace, "preparer", None)
    waiting = threading.Thread(target=(preparer or workspace).wait, daemon=True)
    started = time.perf_counter()
    waiting.start()
    waiting.join(seconds)
    return time.perf_counter() - started


def _with_memories(workspace):
    user = workspace.user("alice")
    for fact in FACTS:
        user.memories.add(fact)
    user.memories.search("index now")
    return user


def seed():
    """A chat with the fake model, up to three turns before its first summary."""
    with Workspace.open() as workspace:
        user, turns = _with_memories(workspace), 0
        while not _turn(user.thread("trial"), question(turns))[1]:
            turns += 1
        for number in range(turns - 3):
            user.thread("long").send(question(number))
    return turns - 3


def long_chat(start, pause):
    """Through the next summary: each turn's wait, whether it summarised, and the pause before."""
    with Workspace.open() as workspace:
        thread, turns = workspace.user("alice").thread("long"), []
        _turn(thread, question(int(start)))  # the model reads the whole chat
        while not (turns and turns[-1][1]):
            paused = _read(workspace, float(pause))
            turns.append((*_turn(thread, question(int(start) + len(turns) + 1)), paused))
            print(*turns[-1], file=sys.stderr)
    return turns


def new_threads():
    with Workspace.open() as workspace:
        user, waits = _with_memories(workspace), []
        for number in random.Random(1).sample(range(60), 3):
            _turn(workspace.user("bob").thread(), "Hello")  # someone else's prompt is in the cache
            workspace.wait()
            thread = user.thread()
            if preparer := getattr(workspace, "preparer", None):  # as the page does when it opens
                preparer.prepare(thread, workspace.settings.ollama_model, number)
            time.sleep(5)
            waits.append(_turn(thread, question(number))[0])
    return statistics.median(waits)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
