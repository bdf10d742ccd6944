"""`--open` on a SQLite file of 1 GB, beside one that holds a single thread.

python -m benchmarks.opened_database
"""

import sqlite3
from contextlib import closing
from itertools import count

from playwright.sync_api import sync_playwright

from tests.support.app import App, launch_chromium
from tests.support.other_app import other_app
from tests.support.tab import Tab

from .setting import prose, scratch, seconds

TURNS = 10


def make(file, size):
    """One real thread, and then copies of its rows under other thread_ids."""
    with other_app(file) as say:
        for turn in range(TURNS):
            say("first", prose(30) if turn < TURNS - 1 else "lastword")
    with closing(sqlite3.connect(file)) as db, db:
        for number in count():
            if db.execute("PRAGMA page_count").fetchone()[0] * 4096 >= size:
                return
            for table in ("checkpoints", "writes"):
                names = ", ".join([c[1] for c in db.execute(f"PRAGMA table_info({table})")][1:])
                rows = f"SELECT ?, {names} FROM {table} WHERE thread_id = 'first'"
                db.execute(f"INSERT INTO {table} {rows}", [f"copy-{number}"])


def measure(file, browser):
    with App("--open", str(file)) as app, browser.new_context() as context:
        page, tabs = context.new_page(), []

        def first_page():
            tabs.append(Tab(page, app.url))
            tabs[0].shows("Reply: LASTWORD")

        rows = {"The first page": seconds(first_page)}
        [tab] = tabs
        page.set_default_timeout(120_000)

        def wait(action, text):
            return seconds(lambda: (action(), page.get_by_text(text).first.wait_for()))

        rows["A checkpoint"] = wait(lambda: tab.row("Reply: LASTWORD"), "AIMessage")
        tab.close_dialog()
        rows["Space"] = wait(lambda: tab.go("Space"), "Checkpoints and writes")
        tab.go("Trace")
        (box := page.get_by_label("Phrase").first).fill("absent")
        rows["Trace, of a word that is nowhere"] = wait(lambda: box.press("Enter"), "not found")
        return rows


def main():
    with scratch("http://127.0.0.1:1") as folder, sync_playwright() as playwright:
        browser, results = launch_chromium(playwright), []
        for size in (0, 10**9):
            make(file := folder / f"{size}.db", size)
            results.append(measure(file, browser))
    print("| Seconds | One thread | 1 GB | Ratio |\n| --- | --- | --- | --- |")
    for (case, small), large in zip(results[0].items(), results[1].values(), strict=True):
        print(f"| {case} | {small:.2f} | {large:.2f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
