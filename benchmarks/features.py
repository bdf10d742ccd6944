"""Each feature on small and large data, through the API, the command line and the page.

python -m benchmarks.features
"""

import itertools
import random
import statistics

from playwright.sync_api import sync_playwright

from agent.memory.files import read_entries
from agent.memory.transfer import export_memories, import_entries
from agent.threads.files.export import to_json
from agent.workspace import Workspace
from tests.support.app import App, launch_chromium, python

from .chat_page import WAIT_FOR, fill
from .setting import instant_model, median_seconds, prose, scratch, seconds

# (other threads of 3 turns, turns in the open thread, memories)
SIZES = {"Small": (5, 10, 100), "Large": (500, 1000, 10_000)}


def measure(browser, ollama, threads, turns, count):
    rng, numbers, rows = random.Random(7), itertools.count(), {}
    with Workspace.open() as workspace:
        alice = workspace.user("alice")
        thread, memories = alice.thread("open"), alice.memories
        fill(lambda name, text: alice.thread(name).send(text), ollama, threads, turns)
        workspace.wait()
        workspace.embedder.wait()
        lines = "\n".join(f"{prose(12, rng)} note{n}" for n in range(count)).encode()
        rows["API: import memories"] = seconds(
            lambda: import_entries(memories, read_entries("m.txt", lines))
        )
        rows["API: embed the import (background)"] = seconds(lambda: memories.search("note"))
        middle, head = thread.checkpoints()[turns].id, thread.checkpoints(1)[0].id
        actions = {
            "search memories": lambda: memories.search(prose(8, rng)),
            "add a memory": lambda: memories.add(f"NEWEST fact {next(numbers)}"),
            "export memories": lambda: export_memories(memories, "csv"),
            "send": lambda: thread.send(prose(20, rng)),
            "list 15 threads": lambda: alice.threads(15),
            "search threads": lambda: alice.search_threads(prose(2, rng)),
            "list 15 checkpoints": lambda: thread.checkpoints(15),
            "load one checkpoint": lambda: thread.state(middle),
            "read the whole thread": thread.messages,
            "fork": lambda: thread.fork(f"fork {next(numbers)}"),
            "list the timeline's turns": lambda: thread.timeline.turns(10),
            "compare two checkpoints": lambda: thread.timeline.compare(middle, head),
            "the store at a checkpoint": lambda: thread.traces.store_at(head, 30),
            "inspect a recent reply": lambda: thread.inspector.request(
                thread.transcript(1).messages[-1].id
            ),
            "regenerate": lambda: thread.retry().result(),
            "export the thread": lambda: to_json(thread),
        }
        rows |= {f"API: {name}": median_seconds(action) for name, action in actions.items()}
        data = to_json(thread).encode()
        rows["API: import the thread"] = seconds(lambda: alice.import_thread(data, "imported"))
        ollama.will("LASTWORD")
        thread.send("the end")

    for command in (["--help"], ["threads", "list"], ["memory", "search", "river"], ["chat", "hi"]):
        arguments = ["-m", "agent", *command, *(["--user", "alice"] if len(command) > 1 else [])]
        rows[f"CLI: {' '.join(command)}"] = median_seconds(
            lambda: python(*arguments, check=True),  # noqa: B023
            times=3,
        )

    with App() as app, browser.new_context() as context:
        opens = []
        for _ in range(8):
            with context.new_page() as page:
                page.goto(f"{app.url}/memory?user=alice", wait_until="commit")
                opens.append(page.evaluate(WAIT_FOR, "NEWEST") / 1000)
        rows["Page: open the memory page"] = statistics.median(opens[1:])

        page = context.new_page()
        page.goto(f"{app.url}/?user=alice&thread=open")
        page.evaluate(WAIT_FOR, "LASTWORD")
        page.evaluate("addEventListener('click', () => window.pressed = performance.now(), true)")

        def click_until(target, word):
            page.wait_for_timeout(500)
            page.evaluate(f"() => {{ window.shown = ({WAIT_FOR})({word!r}) }}")
            target.click()
            return page.evaluate("async () => await window.shown - window.pressed") / 1000

        switch, waits = page.get_by_test_id("stCheckbox").get_by_text("Timeline"), []
        for _ in range(6):
            waits.append(click_until(switch, "Reply: LASTWORD"))
            switch.click()
            page.locator(".st-key-timeline").wait_for(state="detached")
        rows["Page: open the timeline"] = statistics.median(waits[1:])
    return rows


def main():
    columns = []
    with sync_playwright() as playwright, instant_model() as ollama:
        browser = launch_chromium(playwright)
        for size in SIZES.values():
            with scratch(ollama.url):
                columns.append(measure(browser, ollama, *size))
    print(f"| Milliseconds | {' | '.join(SIZES)} |\n| --- | --- | --- |")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name] * 1000:,.0f}' for column in columns)} |")


if __name__ == "__main__":
    main()
