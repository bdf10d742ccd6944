"""The public API: `from threadglass import Workspace`. Each name is loaded when it is first used.

In a clone this file makes its folder the package `threadglass`, and installed it is that package's
`__init__.py`. So the code always runs as `threadglass.agent` and `threadglass.pages`, and your own
project can have a package called `agent`.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadglass.agent.approval import Approval, Decision
    from threadglass.agent.errors import (
        ConflictError,
        DamageError,
        InputError,
        ModelError,
        NotFoundError,
        RateError,
        StorageError,
        ThreadglassError,
        ToolError,
    )
    from threadglass.agent.events import (
        Event,
        InLine,
        Reply,
        Step,
        Thought,
        Token,
        ToolAnswered,
        ToolCalled,
    )
    from threadglass.agent.memory.memory import Memory
    from threadglass.agent.threads.runs.run import Run
    from threadglass.agent.threads.thread import Thread
    from threadglass.agent.workspace.user import User
    from threadglass.agent.workspace.workspace import Workspace


__all__ = [
    "Approval",
    "ConflictError",
    "DamageError",
    "Decision",
    "Event",
    "InLine",
    "InputError",
    "Memory",
    "ModelError",
    "NotFoundError",
    "RateError",
    "Reply",
    "Run",
    "Step",
    "StorageError",
    "Thought",
    "Thread",
    "ThreadglassError",
    "Token",
    "ToolAnswered",
    "ToolCalled",
    "ToolError",
    "User",
    "Workspace",
]

# Those that load fastest come first.
_MODULES = (
    "errors",
    "events",
    "approval",
    "memory.memory",
    "threads.thread",
    "workspace.workspace",
)

__path__ = [str(Path(__file__).parent)]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for path in _MODULES if name in __all__ else ():
            if hasattr(module := import_module(f"threadglass.agent.{path}"), name):
                return getattr(module, name)
        raise AttributeError(f"module 'threadglass' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


if __name__ == "__main__":
    import_module("threadglass.agent.__main__")
