"""Checks settings, database, Ollama and model, and says how to mend each."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import typer

from threadglass import ThreadglassError

from .common import show

if TYPE_CHECKING:
    from ..settings import Settings


class Finding(NamedTuple):
    part: str
    state: str
    remedy: str | None = None  # None when all is well


def doctor() -> None:
    """Check settings, database, Ollama and model, and say how to mend each."""
    failed = False
    for finding in _examine():
        show(f"{'FAIL' if finding.remedy else 'ok':<6}{finding.part:<10}{finding.state}")
        if finding.remedy:
            show(f"{'':<16}{finding.remedy}")
            failed = True
    raise typer.Exit(failed)


def _examine() -> Iterator[Finding]:
    from ..settings import load_settings

    try:
        settings = load_settings()
    except ThreadglassError as error:
        yield Finding("Settings", str(error), "Change it in .env or the environment.")
        return
    yield Finding("Settings", "All values are valid.")
    yield _database(settings)
    from ..models.embedders import NO_RUNTIME, choose_embedder

    if choose_embedder(settings).problem == NO_RUNTIME:
        yield Finding("Search", f"By keyword only. {NO_RUNTIME}")
    yield from _ollama(settings)


def _database(settings: "Settings") -> Finding:
    from threadglass import Workspace

    try:
        with Workspace(settings) as workspace:
            location = workspace.location
        if settings.storage == "memory":
            return Finding("Database", "In memory: a restart forgets everything.")
        if settings.storage == "postgres":
            return Finding("Database", location)
        with closing(sqlite3.connect(location)) as database:
            verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0]
        if verdict == "ok":
            return Finding("Database", location)
        problem = f"{location} is damaged: {verdict}"
    except (ThreadglassError, sqlite3.Error) as error:
        problem = str(error)
    remedy = "Check the folder's permissions, `restore` a backup, or change THREADGLASS_HOME."
    if settings.storage == "postgres":
        remedy = "Start Postgres, or correct THREADGLASS_DATABASE."
    return Finding("Database", problem, remedy)


def _ollama(settings: "Settings") -> Iterator[Finding]:
    from threadglass import Workspace

    from ..models.ollama.install import OFFICIAL_INSTALLER
    from ..models.practice.model import PRACTICE

    name = settings.ollama_model
    if name == PRACTICE:
        yield Finding("Model", "The practice model: rules, not AI. It needs no Ollama.")
        return
    # In memory, so that a broken database does not hide what is wrong here.
    with Workspace(settings.model_copy(update={"database": "memory"})) as workspace:
        installed, server = workspace.models.refresh(), workspace.models.registry.server
    get_it = f"Run: python start.py --model {name}"
    if installed.problem:
        if not settings.ollama_is_local:
            remedy = "Start Ollama on that machine, or correct OLLAMA_BASE_URL."
        elif program := server.program():
            remedy = f"Run `{program} serve` to see why it does not start."
        else:
            remedy = f"It is not installed. {get_it} (with a GPU, use {OFFICIAL_INSTALLER})"
        yield Finding("Ollama", installed.problem, remedy)
        yield Finding("Model", f"{name} cannot be checked.", "Mend Ollama first.")
        return
    yield Finding("Ollama", f"Answers at {settings.ollama_address}.")
    if model := installed.find(name):
        abilities = {"tools": model.tools, "thinking": model.thinking}
        can = ", ".join(f"{what}: {'yes' if has else 'no'}" for what, has in abilities.items())
        yield Finding("Model", f"{name} ({can}, window: {model.window:,} tokens)")
    else:
        others = ", ".join(model.name for model in installed.models) or "none"
        yield Finding("Model", f"{name} is not among the installed chat models ({others}).", get_it)
