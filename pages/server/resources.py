"""The one workspace that all tabs share, and with it the compiled graph and the running turns."""

import gc
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from threadglass.agent.classroom.sign_in import SignIns

    from threadglass import Workspace


@st.cache_resource(show_spinner=False, on_release=lambda opened: opened.close(wait=False))
def shared_workspace() -> "Workspace":
    # Imported here, so that the server can answer while LangGraph loads.
    from threadglass.agent.upkeep.scheduler import Scheduler

    from threadglass import Workspace

    workspace = Workspace.open()
    workspace.models.warm()
    workspace.embedder.start()
    workspace.learner.wake()
    Scheduler(workspace).start()
    gc.freeze()  # libraries stay for good, so later collections need not walk them
    return workspace


@st.cache_resource(show_spinner=False)
def shared_sign_ins() -> "SignIns":
    from threadglass.agent.classroom.sign_in import SignIns

    return SignIns(shared_workspace())
