import os
import sys
from textwrap import dedent

import pytest

from threadglass.agent.graphs.custom.project import Project

from ..support.app import ROOT


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    """A project changes the environment and the table of modules."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    environment = os.environ.copy()
    yield
    if Project._imported:
        Project._imported.leave()
        Project._imported = None
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]


@pytest.fixture
def example(open_workspace):
    return lambda name, **more: open_workspace(graph=f"{ROOT / 'examples'}:{name}", **more)


@pytest.fixture
def chat(open_workspace):
    """A thread of alice's on a graph."""
    return lambda graph, **more: open_workspace(graph=graph, **more).user("alice").thread("t")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves a file in the current folder, which is a new one."""
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)

    def save(name, text=""):
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        before = file.stat().st_mtime_ns if file.exists() else 0
        file.write_text(dedent(text), encoding="utf-8")
        later = max(file.stat().st_mtime_ns, before + 1000)
        os.utime(file, ns=(later, later))
        return file

    return save
