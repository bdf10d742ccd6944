"""Everything in Threadglass but its pages. Start at `graph.py`.

This package runs as `threadglass.agent`. In a clone, `import agent` gives the same modules, so no
class exists twice.
"""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

APP_FOLDER = Path(__file__).parent.parent


def free_folder_names() -> None:
    """For launchers: from now on, `agent` and `pages` can only mean the user's own packages."""
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != APP_FOLDER.resolve()]
    if sys.modules.get("agent") is sys.modules[__name__]:
        for name in [name for name in sys.modules if name.partition(".")[0] == "agent"]:
            del sys.modules[name]


def python_running(code: str) -> list[str]:
    """The command for a new process that can import `threadglass`, also in a clone."""
    program = f"import sys; sys.path.append({str(APP_FOLDER)!r}); {code}"
    return [sys.executable, "-P", "-X", "utf8", "-c", program]


def launcher() -> str:
    """What people type before a command here."""
    return "python start.py" if (APP_FOLDER / "start.py").exists() else "threadglass"


class _Alias(MetaPathFinder, Loader):
    """Answers `import agent.x` with the module `threadglass.agent.x`."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        is_ours = sys.modules.get("agent") is sys.modules["threadglass.agent"]
        is_wanted = is_ours and name.startswith("agent.") and name != "agent.__main__"
        return ModuleSpec(name, self) if is_wanted and find_spec(f"threadglass.{name}") else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"threadglass.{module.__name__}")


if __name__ == "agent":
    sys.modules["agent"] = import_module("threadglass.agent")
    sys.meta_path.insert(0, _Alias())
