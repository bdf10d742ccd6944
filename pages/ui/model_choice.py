"""Which model the open thread will use, and why."""

from dataclasses import dataclass

import streamlit as st

from agent.models.abilities import ModelInfo
from agent.models.practice import PRACTICE
from agent.models.registry import Survey, short_name
from agent.settings import Settings

from .session import Visit, bound


@dataclass(frozen=True)
class ModelChoice:
    name: str
    info: ModelInfo | None  # None if it is not to be had just now
    survey: Survey


def choose_model(visit: Visit, *, started: bool) -> ModelChoice:
    """A thread that has started keeps its model, even if that fails. A new one is offered one
    that works, and the picker shows which."""
    desk, default = visit.workspace.models, visit.workspace.settings.ollama_model
    survey = desk.survey()
    name = (own := visit.thread.model) or default
    if not own and not started:
        wishes = [visit.user.page_state.get("last model"), default, *survey.names]
        name = next((w for w in wishes if w and (w == PRACTICE or survey.find(w))), PRACTICE)
    name = short_name(name)
    return ModelChoice(
        name, desk.registry.practice if name == PRACTICE else survey.find(name), survey
    )


def pick_model(visit: Visit, name: str) -> None:
    visit.thread.configure(model=name)
    visit.user.page_state.set("last model", name)
    if not visit.student:  # loading it could push out the model that the class is using
        visit.workspace.models.warm(name)
    visit.stay()


def model_label(name: str) -> str:
    return "Practice model (rules, not AI)" if name == PRACTICE else name


def pick_scratch_model(visit: Visit) -> Settings:
    """For checks and lessons. The practice model comes first, being instant."""
    names = [PRACTICE, *visit.workspace.models.survey().names]
    name = st.query_params.get("model", PRACTICE)
    name = name if name in names else PRACTICE
    st.selectbox(
        "Model",
        names,
        format_func=model_label,
        width=260,
        **bound("scratch model", name, lambda name: visit.stay(model=name)),
    )
    return visit.workspace.settings.model_copy(update={"ollama_model": name})
