"""The one workspace that all tabs share, and with it the compiled graph and the running turns."""

import gc
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from threadglass import Workspace
    from threadglass.agent.classroom.sign_in import SignIns


@st.cache_resource(show_spinner=False, on_release=lambda opened: opened.close(wait=False))
def shared_workspace() -> "Workspace":
    # Imported here, so that the server can answer while LangGraph loads.
    from threadglass import Workspace
    from threadglass.agent.upkeep.scheduler import Scheduler

    workspace = Workspace.open()
    workspace.models.warm()
    workspace.embedder.start()
    workspace.learner.wake()
    Scheduler(workspace).start()
    gc.freeze()  # the garbage collector can skip the libraries, which stay loaded
    return workspace


@st.cache_resource(show_spinner=False)
def shared_sign_ins() -> "SignIns":
    from threadglass.agent.classroom.sign_in import SignIns

    return SignIns(shared_workspace())
