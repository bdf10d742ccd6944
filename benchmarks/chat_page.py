"""The chat page against a baseline app, in Chromium, with a model that answers at once.

python -m benchmarks.chat_page [small large wide long]
"""

import statistics
import sys
import time

import psutil
from playwright.sync_api import sync_playwright

from tests.support.app import App, launch_chromium
from threadglass import Workspace

from . import recipe_app
from .setting import instant_model, prose, scratch

# (other threads of 3 turns, turns in the open thread). The baseline takes too long on the last two.
SIZES = {"small": (0, 3), "large": (200, 200), "wide": (2000, 200), "long": (200, 2000)}
COMPARED = ("small", "large")
COLUMNS = ("Open, s", "First word, s", "Memory, MB", "Disk, MB", "Start, s")
REPEATS = 11

# Timed inside the page, so that the driver's own delays do not count.
WAIT_FOR = """word => new Promise((done, fail) => {
    setTimeout(() => fail(`${word} never showed`), 40000);
    const seen = () => document.body?.textContent.includes(word);
    const check = () => seen() && (done(performance.now()), true);
    if (!check()) new MutationObserver((_, self) => check() && self.disconnect())
        .observe(document, {childList: true, subtree: true, characterData: true});
})"""
NOTE_ENTER = "addEventListener('keydown', () => window.pressed = performance.now(), true)"


def fill(send, ollama, threads, turns):
    for number in range(threads):
        for _ in range(3):
            send(f"thread-{number}", prose(20))
    for turn in range(turns):
        if turn == turns - 1:
            ollama.will(f"{prose(119)} LASTWORD")
        send("open", prose(20))
    ollama.chats.clear()
    ollama.extractions.clear()


def measure(app, browser, ollama):
    context = browser.new_context()
    opens, firsts = [], []
    for _ in range(REPEATS + 1):
        page = context.new_page()
        page.goto(f"{app.url}/?user=alice&thread=open", wait_until="commit")
        opens.append(page.evaluate(WAIT_FOR, "LASTWORD"))
        time.sleep(1)
        if len(opens) <= REPEATS:
            page.close()
    page.evaluate(NOTE_ENTER)
    box = page.get_by_test_id("stChatInputTextArea")
    for number in range(REPEATS + 1):
        ollama.will(f"FIRST{number}X {prose(119)}")
        box.fill(prose(20))
        page.evaluate(f"() => {{ window.shown = ({WAIT_FOR})('FIRST{number}X') }}")
        box.press("Enter")
        firsts.append(page.evaluate("async () => await window.shown - window.pressed"))
        time.sleep(2.3)
    memory = psutil.Process(app.process.pid).memory_info().rss
    context.close()
    return {
        "Open, s": statistics.median(opens[1:]) / 1000,
        "First word, s": statistics.median(firsts[1:]) / 1000,
        "Memory, MB": memory / 1e6,
    }


def seconds_to_start(browser):
    """From the command until a browser with nothing cached shows the last reply."""
    with browser.new_context() as context:
        page, started = context.new_page(), time.perf_counter()
        with App() as app:
            page.goto(f"{app.url}/?user=alice&thread=open", wait_until="commit")
            page.evaluate(WAIT_FOR, "LASTWORD")
            return time.perf_counter() - started


def ours(browser, ollama, folder, size):
    with Workspace.open() as workspace:
        alice = workspace.user("alice")
        fill(lambda thread, text: alice.thread(thread).send(text), ollama, *size)
    disk = (folder / "home/threadglass.db").stat().st_size / 1e6
    start = statistics.median(seconds_to_start(browser) for _ in range(3))
    with App() as app:
        return measure(app, browser, ollama) | {"Disk, MB": disk, "Start, s": start}


def theirs(browser, ollama, folder, size):
    graph, path = recipe_app.build_graph(), recipe_app.__file__

    def send(thread, text):
        config = {"configurable": {"thread_id": thread, "user_id": "alice"}}
        graph.invoke({"messages": [("user", text)]}, config)

    fill(send, ollama, *size)
    graph.checkpointer.conn.close()
    disk = (folder / "recipe.db").stat().st_size / 1e6
    flags = [
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ]
    # Run from the scratch folder, so that it does not pick up our Streamlit settings.
    with App(
        command=["-m", "streamlit", "run", path, *flags, "--server.port"], folder=folder
    ) as app:
        return measure(app, browser, ollama) | {"Disk, MB": disk}


def main(*names):
    print(f"| Other threads, turns in the open one | {' | '.join(COLUMNS)} |")
    print("| --- " * (len(COLUMNS) + 1) + "|")
    with sync_playwright() as playwright, instant_model() as ollama:
        browser = launch_chromium(playwright)
        for name in names or SIZES:
            size = SIZES[name]
            with scratch(ollama.url) as folder:
                mine = ours(browser, ollama, folder, size)
                other = theirs(browser, ollama, folder, size) if name in COMPARED else {}
            cells = [
                f"{mine[what]:.3g}"
                + (f" ({mine[what] / other[what]:.3g})" if what in other else "")
                for what in COLUMNS
            ]
            print(f"| {size[0]:,}, {size[1]:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
