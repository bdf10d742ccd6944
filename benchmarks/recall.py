"""How often search finds the right memory, and how often it finds one where there is none.

python -m benchmarks.recall CASES.json

The file is a list of {"facts": [text], "questions": [{"text", "relevant": [index of a fact]}]}.
"""

import json
import statistics
import sys
from pathlib import Path

from threadglass import Workspace

from .setting import instant_model, scratch

# Made up, and model-labelled as having nothing to do with anybody's life.
UNRELATED = [
    "What is the capital of Australia?",
    "How do I sort a list in Python?",
    "Explain how vaccines work.",
    "What is 17 times 23?",
    "Who wrote Hamlet?",
    "How far away is the moon?",
    "Translate good morning into Spanish.",
    "Why is the sky blue?",
    "What causes inflation?",
    "How does a jet engine work?",
    "Convert 5 miles to kilometres.",
    "When did the Roman Empire fall?",
    "What is the boiling point of ethanol?",
    "Fix this SQL query for me.",
    "Which planet has the most moons?",
    "How do I remove limescale from a kettle?",
    "Define the word ephemeral.",
    "What does a transistor do?",
    "Hello",
    "Thanks",
]


def measure(sets, embedder):
    ranks, false_alarms = [], []
    with Workspace.open(embedder=embedder, database="memory") as workspace:
        for number, cases in enumerate(sets):
            memories = workspace.user(f"user {number}").memories
            keys = [memories.add(fact).key for fact in cases["facts"]]
            for question in cases["questions"]:
                relevant = {keys[index] for index in question["relevant"]}
                found = memories.search(question["text"], 10)
                ranks.append(next((n for n, m in enumerate(found, 1) if m.key in relevant), 99))
            false_alarms += [bool(memories.search(question)) for question in UNRELATED]
        assert embedder == "none" or not workspace.embedder.problem, workspace.embedder.problem
    shares = [*([rank <= k for rank in ranks] for k in (1, 5, 10)), false_alarms]
    return [f"{100 * statistics.mean(share):.1f}" for share in shares]


def main(path):
    sets = json.loads(Path(path).read_text(encoding="utf-8"))
    print("| Embedder | hit@1 | hit@5 | hit@10 | Unrelated questions that recall anything |")
    print("| --- | --- | --- | --- | --- |")
    with instant_model() as ollama, scratch(ollama.url):
        for embedder in ("default", "none"):
            print(f"| {embedder} | {' | '.join(measure(sets, embedder))} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
