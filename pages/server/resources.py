"""What all tabs share: a workspace for each graph, with the compiled graph and its turns."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import streamlit as st

from threadglass.agent.settings import Settings, load_settings

if TYPE_CHECKING:
    from threadglass import Database, Workspace
    from threadglass.agent.classroom.sign_in import SignIns
    from threadglass.agent.graphs.custom.project import Project
    from threadglass.agent.graphs.custom.source import GraphSource

_exercises_open: list["Workspace"] = []


@st.cache_resource(show_spinner=False)
def served() -> Settings:
    return load_settings()


@st.cache_resource(show_spinner=False)
def _source() -> "GraphSource":
    from threadglass.agent.graphs.custom.source import enter_project

    return enter_project(served().graph or "")


def graph_names() -> list[str]:
    """Of your own graphs, the default first. Empty when the built-in agent is served."""
    return [*dict.fromkeys([_source().name, *_source().names])] if served().graph else []


def shared_workspace(graph: str | None = None) -> "Workspace":
    return _open(graph or graph_names()[0]) if graph_names() else _open(None)


def other_workspaces() -> list["Workspace"]:
    """All but the default graph's, which also holds the classes and sign-ins."""
    return [*map(_open, graph_names()[1:]), *_exercises_open]


@st.cache_resource(show_spinner=False, on_release=lambda opened: opened.close(wait=False))
def _open(graph: str | None) -> "Workspace":
    # Imported here, so that the server can answer while LangGraph loads.
    from threadglass import Workspace
    from threadglass.agent.upkeep.scheduler import Scheduler

    if graph:
        from threadglass.agent.workspace.graph_workspace import GraphWorkspace

        workspace: Any = GraphWorkspace(served(), _source().sibling(graph))
    else:
        workspace = Workspace(served())
        workspace.models.warm()
        workspace.embedder.start()
        workspace.learner.wake()
    Scheduler(workspace).start()
    gc.freeze()  # the garbage collector can skip the libraries, which stay loaded
    return cast("Workspace", workspace)


@st.cache_resource(show_spinner=False)
def exercise_workspace(folder: Path, files: dict[str, str], name: str) -> "Workspace":
    """In memory, since a student's state changes its shape from one save to the next."""
    from threadglass.agent.graphs.custom.source import GraphSource
    from threadglass.agent.workspace.graph_workspace import GraphWorkspace

    source = GraphSource(name, name, _exercise_project(folder, files))
    workspace = GraphWorkspace(served().model_copy(update={"database": "memory"}), source)
    _exercises_open.append(workspace)
    return workspace


@st.cache_resource(show_spinner=False)
def _exercise_project(folder: Path, files: dict[str, str]) -> "Project":
    from threadglass.agent.graphs.custom.project import Project

    return Project(folder, {name: f"{folder / file}:" for name, file in files.items()})


@st.cache_resource(show_spinner=False)
def shared_database() -> "Database":
    from threadglass import Database

    return Database(served().open or "")


@st.cache_resource(show_spinner=False)
def shared_sign_ins() -> "SignIns":
    from threadglass.agent.classroom.sign_in import SignIns

    return SignIns(shared_workspace(), other_workspaces)
