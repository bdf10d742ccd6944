"""Each student's side-by-side workspace. The server holds it, so a refresh keeps their place."""

import streamlit as st

from threadglass import Settings, User
from threadglass.agent.accounts.keys import Namespace
from threadglass.agent.workspace.temporary import TemporaryWorkspace

from .jobs import PEOPLE_AT_ONCE, discard_all, jobs_of
from .page_context import PageContext


def lab_of(page: PageContext) -> TemporaryWorkspace:
    """It shares the student's rate limit, and their place in the queue for the model."""
    profile, workspace = page.user.account.ensure(), page.workspace
    lab = _lab(profile.scope.namespace, workspace.settings)
    lab.workspace.runner.rate_limit = lambda _: workspace.runner.rate_limit(profile.id)
    lab.workspace.models.registry.sole_requester = str(profile.id)
    return lab


def close_sandboxes(page: PageContext, user: User) -> None:
    """Also stops their lessons and checks."""
    _lab.clear(user.memories.owner(), page.workspace.settings)
    discard_all(jobs_of(user))


@st.cache_resource(
    max_entries=PEOPLE_AT_ONCE, ttl="3h", on_release=TemporaryWorkspace.close, show_spinner=False
)
def _lab(owner: Namespace, _settings: Settings) -> TemporaryWorkspace:
    return TemporaryWorkspace(_settings.model_copy(update={"database": "memory"}))
