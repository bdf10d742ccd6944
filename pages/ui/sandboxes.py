"""Each student's side-by-side workspace. The server holds it, so a refresh keeps their place."""

import streamlit as st

from agent.identity import Namespace
from agent.scratch import Scratch
from agent.settings import Settings
from agent.user import User

from .jobs import PEOPLE_AT_ONCE, discard_all, jobs_of
from .session import Visit


def lab_of(visit: Visit) -> Scratch:
    """The student has the same rate in it, and the same place in the line, as in their chats."""
    profile, workspace = visit.user.memories.account.ensure(), visit.workspace
    lab = _lab(profile.scope.namespace, workspace.settings)
    lab.workspace.services.pace = lambda _: workspace.services.pace(profile.id)
    lab.workspace.models.registry.only_asker = str(profile.id)
    return lab


def close_sandboxes(visit: Visit, user: User) -> None:
    """Those of their lessons and checks too."""
    _lab.clear(user.memories.owner(), visit.workspace.settings)
    discard_all(jobs_of(user))


@st.cache_resource(
    max_entries=PEOPLE_AT_ONCE, ttl="3h", on_release=Scratch.close, show_spinner=False
)
def _lab(owner: Namespace, _settings: Settings) -> Scratch:
    return Scratch(_settings.model_copy(update={"database": "memory"}))
