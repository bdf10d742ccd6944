"""The public API, and the one name that the code runs under."""

import signal
import subprocess
import sys

import pytest

import threadglass

from .support.app import ROOT, App, as_a_user, python
from .support.http import eventually

THEIR_GRAPH = """
import sys
from threadglass.agent.isolation.examples import sound as build
twice = [name for name in sys.modules if name.startswith(("agent.", "pages"))]
assert twice == ["agent.graph"], twice
"""
LIST_MODULES = """
import signal, sys
signal.signal(signal.SIGUSR1, lambda *_: sys.stderr.write(f"modules: {' '.join(sys.modules)}\\n"))
"""
SCENARIO = """
[[step]]
user = "a"
say = "My word is plum"
[[step]]
user = "b"
say = "Hello"
must_not_see = "plum"
"""


def run(code):
    result = python("-c", code)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_every_export_exists_and_no_other_does():
    assert {"Workspace", "Decision", "Token", "RateError"} <= {*dir(threadglass)}
    assert all(getattr(threadglass, name) for name in threadglass.__all__)
    with pytest.raises(ImportError):
        from threadglass import Shelf  # noqa: F401


@pytest.mark.parametrize(
    "code", ["from threadglass import InputError", "import threadglass.agent.cli"]
)
def test_nothing_slow_is_loaded_until_it_is_used(code):
    slow = "{'langgraph', 'langchain_core', 'sqlalchemy', 'streamlit'}"
    assert run(f"{code}; import sys; print({slow} & sys.modules.keys())") == "set()"


def test_the_paths_in_earlier_manuals_give_the_same_objects():
    paths = {
        "workspace": "Workspace",
        "approval": "Decision",
        "errors": "InputError",
        "events": "Token",
        "threads.files.export": "to_json",
        "upkeep.cleanup": "Cleanup",
        "upkeep.usage": "usage",
        "upkeep.user_file": "read_user",
    }
    code = "; ".join(
        f"from agent.{path} import {name}; import threadglass; print({name} is threadglass.{name})"
        for path, name in paths.items()
    )
    assert run(code).split() == ["True"] * len(paths)


def test_a_package_called_agent_is_the_users_own(tmp_path):
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent/__init__.py").touch()
    (tmp_path / "agent/graph.py").write_text(THEIR_GRAPH)
    (tmp_path / "one.toml").write_text(SCENARIO)
    command = [sys.executable, ROOT / "threadglass.py", "check-isolation", "one.toml"]
    result = subprocess.run(
        [*command, "--graph", "agent.graph:build"],
        cwd=tmp_path,
        env=as_a_user(),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "Passed" in result.stdout) == (0, True), result.stderr


@pytest.mark.parametrize(
    "command",
    [None, ["-m", "streamlit", "run", "streamlit_app.py", "--server.port"]],
    ids=["python -m agent", "streamlit run"],
)
def test_a_server_loads_the_code_once(command, tmp_path, visit):
    (tmp_path / "sitecustomize.py").write_text(LIST_MODULES)
    with App(command=command, environment={"PYTHONPATH": str(tmp_path)}) as app:
        tab = visit(app)
        tab.ask("hello")
        tab.chat_is("hello", "You said: hello")
        app.process.send_signal(signal.SIGUSR1)
        eventually(lambda: "modules:" in app.log)
        loaded = app.log.partition("modules:")[2].split()
    assert "threadglass.agent.graph" in loaded
    assert [name for name in loaded if name.partition(".")[0] in ("agent", "pages")] == []
