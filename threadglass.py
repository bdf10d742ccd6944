"""The public API: `from threadglass import Workspace`. Each name is loaded when it is first used.

In a clone this file makes its folder the package `threadglass`, and installed it is that package's
`__init__.py`. So the code always runs as `threadglass.agent` and `threadglass.pages`, and your own
project can have a package called `agent`.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

__path__ = [str(Path(__file__).parent)]

if TYPE_CHECKING:
    from .agent.approval import Approval, Decision
    from .agent.checkpoints.database import Database
    from .agent.errors import (
        ConflictError,
        DamageError,
        GraphError,
        InputError,
        ModelError,
        NotFoundError,
        RateError,
        StorageError,
        ThreadglassError,
        ToolError,
    )
    from .agent.events import Event, InLine, Reply, Step, Thought, Token, ToolAnswered, ToolCalled
    from .agent.exercises.trial import Trial
    from .agent.graphs.custom.thread import GraphThread
    from .agent.isolation.api import check_isolation
    from .agent.isolation.findings import Finding
    from .agent.isolation.report import Report
    from .agent.lessons.lesson import CodeStep, Lesson
    from .agent.lessons.sandbox import Sandbox
    from .agent.memory.collection import MemoryCollection
    from .agent.memory.memory import Memory
    from .agent.models.practice.embeddings import PracticeEmbeddings
    from .agent.models.practice.model import PracticeModel
    from .agent.settings import Settings
    from .agent.thread_options import ThreadOptions
    from .agent.threads.catalogue.checkpoint_row import CheckpointRow
    from .agent.threads.catalogue.threads import ThreadRecord
    from .agent.threads.catalogue.turns import TurnRow
    from .agent.threads.files.export import to_json, to_markdown
    from .agent.threads.inspection import Inspection
    from .agent.threads.read_state import Snapshot, Transcript
    from .agent.threads.runs.run import Run
    from .agent.threads.thread import Thread
    from .agent.upkeep.cleanup import Cleanup
    from .agent.upkeep.usage import usage
    from .agent.upkeep.user_file import export_user, import_user, read_user
    from .agent.workspace.user import User
    from .agent.workspace.workspace import Workspace
else:
    # The imports above never run. They are read here, to learn which module has each name.
    _MODULES = {
        alias.name: f"threadglass.{node.module}"
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.level
        for alias in node.names
    }
    __all__, __dir__ = [*_MODULES], _MODULES.keys

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'threadglass' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)


if __name__ == "__main__":
    import_module("threadglass.agent.__main__")
