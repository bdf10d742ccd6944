"""Scores a model's learning on `learning_cases.toml`, through the code that chats use."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from langchain_core.messages import HumanMessage, SystemMessage

from .errors import ModelError
from .memory.extraction import extract, instruction
from .memory.learning import learn
from .memory.record import Source
from .options import DEFAULT_SYSTEM_PROMPT
from .stopping import StopSignal
from .workspace import Workspace

CASES = Path(__file__).with_name("learning_cases.toml")


@dataclass(frozen=True)
class Result:
    kind: str
    message: str
    outcome: str
    passed: bool


def score_learning() -> Iterator[Result]:
    """A case passes if memory ends up with each of its `keep` words, and with nothing else."""
    cases = tomllib.loads(CASES.read_text(encoding="utf-8"))
    with Workspace.open(database="memory") as workspace:
        models, loop = workspace.models.registry, workspace.loop
        model = loop.call(models.describe(workspace.settings.ollama_model))
        for kind, group in cases.items():
            for number, case in enumerate(group):
                memories = workspace.user(f"{kind} {number}").memories
                known = [memories.add(text) for text in case.get("known", [])]
                said, keep = case["message"], case.get("keep", [])
                prompt = [
                    SystemMessage(DEFAULT_SYSTEM_PROMPT),
                    HumanMessage(instruction(said, known)),
                ]
                try:
                    facts = loop.call(extract(prompt, [], said, models, model, StopSignal()))
                except ModelError as error:
                    yield Result(kind, said, str(error), False)
                    continue
                for fact in facts:
                    learn(memories, fact.fact, Source("learned"), fact.replaces)
                held = [memory.text for memory in memories.list()]
                found = [[word in text.lower() for word in keep] for text in held]
                passed = all(map(any, found)) and all(
                    any(row[i] for row in found) for i in range(len(keep))
                )
                yield Result(kind, said, "; ".join(held) or "nothing", passed)
