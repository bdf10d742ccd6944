"""The course as this server has it, and the exercises of whoever owns this computer."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

import streamlit as st

from threadglass.agent.exercises.checker import Checker
from threadglass.agent.exercises.exercise import Exercise, all_exercises
from threadglass.agent.exercises.student_folder import remembered_folder

from .resources import exercise_workspace, served, shared_workspace

if TYPE_CHECKING:
    from threadglass import Lesson, Workspace


def lessons() -> "dict[str, Lesson]":
    from threadglass.agent.lessons.lesson import all_lessons

    return all_lessons(served().course)


def exercises() -> dict[str, Exercise]:
    return all_exercises(served().course)


def own_folder() -> Path | None:
    """None on a shared server, which runs no exercise at all."""
    return None if served().share else remembered_folder(served().home)


def open_exercise() -> str | None:
    """The exercise whose graph this tab shows, in place of the built-in agent."""
    name = st.query_params.get("exercise")
    is_offered = name and not (served().graph or served().open) and name in exercises()
    return name if is_offered and own_folder() else None


def workspace_of(exercise: str) -> "Workspace":
    files = {name: each.file_name for name, each in exercises().items()}
    return exercise_workspace(cast(Path, own_folder()), files, exercise)


@st.cache_resource(show_spinner=False)
def shared_checker() -> Checker:
    shared_workspace().on_close((checker := Checker()).close)
    return checker
