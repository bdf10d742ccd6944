"""Which model the open thread will use, and why."""

from dataclasses import dataclass

import streamlit as st
from threadglass.agent.models.ollama.capabilities import ModelInfo
from threadglass.agent.models.practice.model import PRACTICE
from threadglass.agent.models.registry import InstalledModels, short_name
from threadglass.agent.settings import Settings

from ..common.page_context import PageContext, bound


@dataclass(frozen=True)
class ModelChoice:
    name: str
    info: ModelInfo | None  # None if it is not to be had just now
    installed: InstalledModels


def choose_model(page: PageContext, *, started: bool) -> ModelChoice:
    """A thread that has started keeps its model, even if that fails. A new one is offered one
    that works, and the picker shows which."""
    status, default = page.workspace.models, page.workspace.settings.ollama_model
    installed = status.installed()
    name = (own := page.thread.model) or default
    if not own and not started:
        wishes = [page.user.page_state.get("last model"), default, *installed.names]
        name = next((w for w in wishes if w and (w == PRACTICE or installed.find(w))), PRACTICE)
    name = short_name(name)
    return ModelChoice(
        name, status.registry.practice if name == PRACTICE else installed.find(name), installed
    )


def pick_model(page: PageContext, name: str) -> None:
    page.thread.configure(model=name)
    page.user.page_state.set("last model", name)
    if not page.student:  # loading it could push out the model that the class is using
        page.workspace.models.warm(name)
    page.stay()


def model_label(name: str) -> str:
    return "Practice model (rules, not AI)" if name == PRACTICE else name


def pick_scratch_model(page: PageContext) -> Settings:
    """For checks and lessons. The practice model comes first, being instant."""
    names = [PRACTICE, *page.workspace.models.installed().names]
    name = st.query_params.get("model", PRACTICE)
    name = name if name in names else PRACTICE
    st.selectbox(
        "Model",
        names,
        format_func=model_label,
        width=260,
        **bound("scratch model", name, lambda name: page.stay(model=name)),
    )
    return page.workspace.settings.model_copy(update={"ollama_model": name})
