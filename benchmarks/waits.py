"""Installing, commands, importing and deleting, each beside version 0.2.0.

python -m benchmarks.waits
"""

import itertools
import random
import shutil
import string
import subprocess
import sys
from functools import partial

from tests.support.app import ROOT, as_a_user
from threadglass import Workspace, to_json

from .earlier import COMMIT, checkout, measured_in
from .setting import instant_model, median_seconds, scratch, seconds

MEGABYTES = 200


def write_threads(ollama, folder):
    """With as many different words as real text has, so that the search index is as large."""
    rng = random.Random(1)
    words = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 8))) for _ in range(20_000)
    ]
    weights = [*itertools.accumulate(1 / rank for rank in range(1, len(words) + 1))]

    def text(count):
        return " ".join(rng.choices(words, cum_weights=weights, k=count))

    usual, ollama.otherwise = ollama.otherwise, lambda _: [{"content": text(120)}]
    with Workspace.open(database="memory") as workspace:
        (user := workspace.user("a")).learning = "off"
        for turn in range(1, 1001):
            user.thread("t").send(text(20))
            if turn in (250, 1000):
                (folder / f"{turn}.json").write_text(to_json(user.thread("t")), "utf-8")
    ollama.otherwise = usual


def run(folder, *arguments, **environment):
    command, environment = [sys.executable, *arguments], as_a_user() | environment
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


def measure(code, commit, folder):
    home = {"THREADGLASS_HOME": str(folder / commit)}
    caches = {f"{tool}_CACHE_DIR": str(folder / commit / tool) for tool in ("PIP", "UV")}
    with checkout(commit) as clone:
        chat = "start.py", "chat", "hi", "--model", "practice"
        rows = {
            "A fresh clone's first answer, s": seconds(lambda: run(clone, *chat, **home, **caches))
        }
    for command in ("threads list", "memory list", "storage"):
        (once := partial(run, code, "-m", "agent", *command.split(), **home))()
        rows[f"`{command}`, s"] = median_seconds(once)
    for turns in (250, 1000):
        rows[f"Importing {turns:,} turns, s"] = measured_in(
            code, "importing", folder / f"{turns}.json", **home
        )
    shutil.rmtree(folder / commit)
    shutil.copytree(folder / "home", folder / commit)
    names = "s", "MB written", "the longest turn meanwhile, s"
    figures = measured_in(code, "deleting", **home)
    return rows | {f"Deleting a thread: {name}": x for name, x in zip(names, figures, strict=True)}


def main():
    with instant_model() as ollama, scratch(ollama.url) as folder, checkout() as earlier:
        write_threads(ollama, folder)
        measured_in(earlier, "fill", folder / "1000.json", MEGABYTES)
        now, before = measure(ROOT, "HEAD", folder), measure(earlier, COMMIT, folder)
    print("| | Now | 0.2.0 | Ratio |\n| --- | --- | --- | --- |")
    for name, figure in now.items():
        print(f"| {name} | {figure:.3g} | {before[name]:.3g} | {figure / before[name]:.2f} |")


if __name__ == "__main__":
    main()
