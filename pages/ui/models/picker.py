"""Which model the open thread will use, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from threadglass import Settings
from threadglass.agent.models.practice.model import PRACTICE
from threadglass.agent.models.provider import ModelInfo
from threadglass.agent.models.registry import InstalledModels

from ...server.resources import shared_workspace
from ..chat.thread_view import ThreadView
from ..common import PageContext, bound


@dataclass(frozen=True)
class ModelChoice:
    name: str
    info: ModelInfo | None  # None if it is not installed, or its server is down
    installed: InstalledModels


def choose_model(page: PageContext, *, started: bool) -> ModelChoice:
    """A started thread keeps its model, even one that fails. A new thread gets one that works."""
    registry, installed = page.workspace.models.registry, page.workspace.models.installed()
    usable = installed.models | {PRACTICE: registry.practice}
    name = registry.canonical(own := page.thread.model)
    if not own and not started:
        # Nobody's memories go to a hosted model just because it is the only one that answers.
        others = [each.name for each in usable.values() if not each.is_metered]
        wishes = map(registry.canonical, [page.user.page_state.get("last model"), name, *others])
        name = next(wish for wish in wishes if wish in usable)
    return ModelChoice(name, usable.get(name), installed)


def draw_model_picker(
    label: str, key: str, choice: ModelChoice, save: Callable[[str], None], width: Any = "stretch"
) -> None:
    names = dict.fromkeys([*choice.installed.models, choice.name, PRACTICE])
    stored = bound(key, choice.name, save)
    st.selectbox(label, names, 0, model_label, label_visibility="collapsed", width=width, **stored)


def pick_model(page: PageContext, name: str) -> None:
    page.thread.configure(model=name)
    page.user.page_state.set("last model", name)
    if not page.student:  # loading it could push out the model that the class is using
        page.workspace.models.warm(name)
    page.stay()


def prepare_model(page: PageContext, chat: ThreadView, choice: ModelChoice) -> None:
    """Has the model read this thread while the user types. In a class, that would push out the
    thread of whoever asks next."""
    preparer = page.workspace.preparer
    if preparer and choice.info and not (chat.runs or page.workspace.settings.share):
        version = chat.stored_up_to, chat.options, page.user.memories.clock()
        preparer.prepare(page.thread, choice.name, version)


def model_label(name: str) -> str:
    if name == PRACTICE:
        return "Practice model (rules, not AI)"
    return f"{name} (remote)" if shared_workspace().models.registry.remote(name) else name


def pick_sandbox_model(page: PageContext, **look: Any) -> Settings:
    """For checks and lessons. The practice model comes first, being instant."""
    names = [PRACTICE, *page.workspace.models.installed().models]
    name = st.query_params.get("model", PRACTICE)
    name = name if name in names else PRACTICE
    stored = bound("scratch model", name, lambda name: page.stay(model=name))
    st.selectbox("Model", names, format_func=model_label, width=260, **stored, **look)
    return page.workspace.settings.model_copy(update={"ollama_model": name})
