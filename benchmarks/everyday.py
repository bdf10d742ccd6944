"""How often an everyday request's prompt holds the one memory that matters.

python -m benchmarks.everyday
"""

import random
import tomllib
from pathlib import Path

from tests.support.fake_ollama import text_of
from threadglass import Workspace

from .setting import instant_model, scratch

CASES = tomllib.loads(Path(__file__).with_name("everyday.toml").read_text(encoding="utf-8"))
OTHERS = [
    pattern.format(filling)
    for pattern, fillings in CASES["others"].items()
    for filling in fillings.split(", ")
]


def missed(user, ollama, cases, others):
    """The requests whose prompt lacks what they need."""
    user.learning = "off"
    memories = [*cases["memories"], *others]
    random.Random(0).shuffle(memories)
    for text in memories:
        user.memories.add(text)
    user.memories.search("wait for the vectors")
    misses = []
    for case in cases["requests"]:
        thread = user.thread()
        for text in (*case.get("before", ()), case["request"]):
            thread.send(text)
        if case["needs"] not in text_of(ollama.chats[-1]):
            misses.append(case["request"])
    return misses


def main():
    print("| Embedder | Cases | Alone | Among 300 others |\n| --- | --- | --- | --- |")
    with instant_model() as ollama, scratch(ollama.url):
        ollama.otherwise = lambda _: ["Gladly."]
        for embedder in ("default", "none"):
            with Workspace.open(embedder=embedder, database="memory") as workspace:
                for name in ("everyday", "more"):
                    cases, row = CASES[name], [embedder, name]
                    for others in ([], OTHERS):
                        misses = missed(
                            workspace.user(f"{name}{len(others)}"), ollama, cases, others
                        )
                        row.append(
                            f"{len(cases['requests']) - len(misses)} of {len(cases['requests'])}"
                        )
                    print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
