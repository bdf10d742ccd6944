"""Each person's scratch workspaces. The server holds them, so a refresh keeps their place."""

import streamlit as st

from agent.identity import Namespace
from agent.lessons.attempt import Attempt
from agent.lessons.lesson import all_lessons
from agent.models.practice import PRACTICE
from agent.scratch import Scratch
from agent.settings import Settings
from agent.user import User

from .session import Visit

OPEN_AT_ONCE = 500  # of each kind; beyond that, the one used longest ago is closed


def attempt_at(user: User, lesson: str, settings: Settings, *, anew: bool = False) -> Attempt:
    whose = (user.tenant.lower(), user.name.lower(), lesson, settings.ollama_model)
    if anew:
        _attempt.clear(*whose, settings)
    return _attempt(*whose, settings)


def lab_of(visit: Visit) -> Scratch:
    """The student has the same rate in it, and the same place in the line, as in their chats."""
    profile, workspace = visit.user.memories.account.ensure(), visit.workspace
    lab = _lab(profile.scope.namespace, workspace.settings)
    lab.workspace.services.pace = lambda _: workspace.services.pace(profile.id)
    lab.workspace.models.registry.only_asker = str(profile.id)
    return lab


def close_sandboxes(visit: Visit, user: User) -> None:
    whose, settings = (user.tenant.lower(), user.name.lower()), visit.workspace.settings
    _lab.clear(user.memories.owner(), settings)
    for model in [PRACTICE, *visit.workspace.models.survey().names]:
        for lesson in all_lessons():
            _attempt.clear(*whose, lesson, model, settings)


@st.cache_resource(max_entries=OPEN_AT_ONCE, ttl="3h", on_release=Attempt.close, show_spinner=False)
def _attempt(tenant: str, user: str, lesson: str, model: str, _settings: Settings) -> Attempt:
    return Attempt(all_lessons()[lesson], _settings)


@st.cache_resource(max_entries=OPEN_AT_ONCE, ttl="3h", on_release=Scratch.close, show_spinner=False)
def _lab(owner: Namespace, _settings: Settings) -> Scratch:
    return Scratch(_settings.model_copy(update={"database": "memory"}))
