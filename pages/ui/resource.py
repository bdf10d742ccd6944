"""The one workspace that all tabs share, and with it the compiled graph and the running turns."""

import gc
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from agent.classroom.door import Door
    from agent.workspace import Workspace


@st.cache_resource(show_spinner=False, on_release=lambda opened: opened.close(wait=False))
def shared_workspace() -> "Workspace":
    # Imported here, so that the server can answer while LangGraph loads.
    from agent.upkeep.janitor import Janitor
    from agent.workspace import Workspace

    workspace = Workspace.open()
    workspace.models.warm(workspace.settings.ollama_model)
    workspace.embedder.start()
    workspace.learner.wake()
    Janitor(workspace).start()
    gc.freeze()  # libraries stay for good, so later collections need not walk them
    return workspace


@st.cache_resource(show_spinner=False)
def shared_door() -> "Door":
    from agent.classroom.door import Door

    return Door(shared_workspace())
