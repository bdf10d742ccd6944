"""Each feature on small and large data, through the API, the command line and the page.

python -m benchmarks.features
"""

import itertools
import random
import statistics

from playwright.sync_api import sync_playwright

from tests.support.app import App, launch_chromium, python
from tests.support.tab import Tab
from threadglass import Workspace
from threadglass.agent.memory.files.formats import read_entries
from threadglass.agent.memory.files.import_export import export_memories, import_entries
from threadglass.agent.storage.sqlite.backups import Backups
from threadglass.agent.threads.files.export import to_json
from threadglass.agent.upkeep.usage import usage
from threadglass.agent.upkeep.user_file import export_user

from .chat_page import WAIT_FOR, fill
from .setting import instant_model, median_seconds, prose, scratch, seconds

# (other threads of 3 turns, turns in the open thread, memories)
SIZES = {"Small": (5, 10, 100), "Large": (500, 1000, 10_000)}
numbers = itertools.count()


def through_the_api(ollama, folder, threads, turns, count):
    rng, rows = random.Random(7), {}
    with Workspace.open() as workspace:
        alice = workspace.user("alice")
        thread, memories = alice.thread("open"), alice.memories
        fill(lambda name, text: alice.thread(name).send(text), ollama, threads, turns)
        workspace.wait()
        workspace.embedder.wait()
        lines = "\n".join(f"{prose(12, rng)} note{n}" for n in range(count)).encode()
        rows["import memories"] = seconds(
            lambda: import_entries(memories, read_entries("m.txt", lines))
        )
        rows["embed them (background)"] = seconds(lambda: memories.search("note"))
        middle, head = thread.checkpoints()[turns].id, thread.checkpoints(1)[0].id
        (folder / "thread.json").write_text(to_json(thread), "utf-8")
        exported, copies = (folder / "thread.json").read_bytes(), []
        quick = {
            "search memories": lambda: memories.search(prose(8, rng)),
            "add a memory": lambda: memories.add(f"NEWEST fact {next(numbers)}"),
            "send": lambda: thread.send(prose(20, rng)),
            "switch thread": lambda: (alice.threads(15), thread.transcript(6)),
            "search threads": lambda: alice.search_threads(prose(2, rng)),
            "timeline": lambda: thread.timeline.turns(10),
            "diff": lambda: thread.timeline.compare(middle, head),
            "inspector": lambda: thread.inspector.request(thread.transcript(1).messages[-1].id),
            "regenerate": lambda: thread.retry().result(),
        }
        slow = {
            "export memories": lambda: export_memories(memories, "csv"),
            "fork": lambda: thread.fork(f"fork {next(numbers)}"),
            "export a thread": lambda: to_json(thread),
            "import a thread": lambda: copies.append(
                alice.import_thread(exported, f"c{next(numbers)}")
            ),
            "delete a thread": lambda: copies.pop().delete(),
            "export a user": lambda: export_user(alice),
            "storage sizes": lambda: usage(workspace),
            "backup": lambda: Backups(workspace.settings.home).write(
                folder / f"{next(numbers)}.db"
            ),
            "a reply of 5,000 words": lambda: (ollama.will(prose(5000)), alice.thread().send("go")),
        }
        rows |= {name: median_seconds(action) for name, action in quick.items()}
        rows |= {name: median_seconds(action, times=3) for name, action in slow.items()}
        for name, last in (("other", "OTHERWORD"), ("open", "LASTWORD")):
            ollama.will(last)
            alice.thread(name).send(f"the end of {name}")
    return rows


def through_commands(folder):
    as_alice = ["--user", "alice"]
    commands = {
        "`--help`": lambda: ["--help"],
        "search memories": lambda: ["memory", "search", "river", *as_alice],
        "send": lambda: ["chat", "hi", *as_alice],
        "search threads": lambda: ["threads", "list", "--search", "river", *as_alice],
        "export memories": lambda: ["memory", "export", folder / "out.csv", *as_alice],
        "export a thread": lambda: ["threads", "export", "open", folder / "out.json", *as_alice],
        "import a thread": lambda: [
            "threads",
            "import",
            folder / "thread.json",
            "--user",
            next(numbers),
        ],
        "storage sizes": lambda: ["storage"],
        "backup": lambda: ["backup", folder / f"{next(numbers)}.db"],
    }
    return {
        name: median_seconds(lambda: python("-m", "agent", *arguments(), check=True), times=3)  # noqa: B023
        for name, arguments in commands.items()
    }


def through_the_page(browser, ollama):
    """From the last click or key until the result shows."""
    waits = {}
    with App() as app, browser.new_context() as context:
        tab = Tab(page := context.new_page(), f"{app.url}/?user=alice&thread=open")
        page.evaluate(
            "() => ['click', 'keydown'].map(e => addEventListener(e, () => window.pressed = "
            "performance.now(), true))"
        )

        def time(name, action, word):
            page.wait_for_timeout(400)
            tab.idle()
            page.evaluate(f"() => {{ window.shown = ({WAIT_FOR})({word!r}) }}")
            action()
            waited = page.evaluate("async () => await window.shown - window.pressed")
            waits.setdefault(name, []).append(waited / 1000)

        def search(text):
            tab.sidebar.get_by_placeholder("Search threads").fill(text)
            tab.sidebar.get_by_placeholder("Search threads").press("Enter")

        def fork(turn):
            tab.turn_menu(-1, "Fork to a new thread")
            tab.dialog.get_by_label("thread_id of the copy").fill(f"FORK{turn}")
            time("fork", lambda: tab.click("Make the fork"), f"FORK{turn}")

        for turn in range(4):
            tab.shows("LASTWORD")
            time("switch thread", lambda: tab.open_thread("the end of other"), "OTHERWORD")
            time("search threads", lambda: search("LASTWORD"), "LASTWORD")
            tab.open_thread("open LASTWORD")
            search("")
            tab.switch("Timeline")
            tab.lacks("Reply: LASTWORD")
            time("timeline", lambda: tab.switch("Timeline"), "Reply: LASTWORD")
            if not page.get_by_role("button", name="· agent").count():
                tab.row("Reply: LASTWORD")
            time("open a checkpoint", lambda: tab.row("· agent"), "AIMessage")
            time("diff", tab.dialog.get_by_role("tab", name="Compare").click, "node: ")
            tab.close_dialog()
            time(
                "inspector",
                lambda: tab.turn_menu(-1, "What the model saw"),
                "exactly what was sent",
            )
            tab.close_dialog()
            time("memory page", lambda: tab.go("Memory"), "NEWEST")
            time("storage sizes", lambda: tab.go("Storage"), "RAM in use")
            tab.go("Chat")
            fork(turn)
            tab.click("New thread")
            tab.shows("See what an agent")
            ollama.will(f"{prose(4999)} FINALWORD")
            time("a reply of 5,000 words", lambda: tab.send("go"), "FINALWORD")
            tab.idle()
            page.evaluate(
                "url => { history.pushState({}, '', url); dispatchEvent(new "
                "PopStateEvent('popstate')) }",
                "/?user=alice&thread=open",
            )
    return {name: statistics.median(times[1:]) for name, times in waits.items()}


def main():
    found = {}
    with sync_playwright() as playwright, instant_model() as ollama:
        browser = launch_chromium(playwright)
        for size, counts in SIZES.items():
            with scratch(ollama.url) as folder:
                found["API", size] = through_the_api(ollama, folder, *counts)
                found["Page", size] = through_the_page(browser, ollama)
                found["CLI", size] = through_commands(folder)
    ways = ("API", "CLI", "Page")
    print(f"| Milliseconds, small → large | {' | '.join(ways)} |\n| --- | --- | --- | --- |")
    for name in dict.fromkeys(name for rows in found.values() for name in rows):
        cells = [
            " → ".join(
                f"{found[way, size][name] * 1000:,.0f}"
                for size in SIZES
                if name in found[way, size]
            )
            for way in ways
        ]
        print(f"| {name[0].upper()}{name[1:]} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
