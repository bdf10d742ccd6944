"""Checks settings, database, Ollama and model, and says how to mend each."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import typer

import threadglass
from threadglass import ThreadglassError

from .. import launcher
from . import common
from .common import show

if TYPE_CHECKING:
    from ..models.status import ModelStatus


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
    try:
        settings = common.settings()
    except ThreadglassError as error:
        yield Finding("Settings", str(error), "Change it in .env or the environment.")
        return
    yield Finding("Settings", "All values are valid.")
    yield _database(settings)
    # In memory, so that a broken database does not hide what else is wrong.
    with threadglass.Workspace.open(database="memory") as workspace:
        if settings.embedder == "default" and workspace.embedder.problem:
            yield Finding("Search", f"By keyword only. {workspace.embedder.problem}")
        yield from _model(workspace.models)


def _database(settings: "threadglass.Settings") -> Finding:
    try:
        with threadglass.Workspace(settings) as workspace:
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


def _model(models: "ModelStatus") -> Iterator[Finding]:
    name, provider = models.registry.canonical(None), models.registry.provider
    if name == models.registry.practice.name:
        yield Finding("Model", f"The practice model: rules, not AI. It needs no {provider.name}.")
        return
    if (installed := models.refresh()).problem:
        yield Finding(provider.name, installed.problem, provider.remedy())
        yield Finding("Model", f"{name} cannot be checked.", f"Mend {provider.name} first.")
        return
    yield Finding(provider.name, f"Answers at {provider.address}.")
    if model := installed.models.get(name):
        abilities = {"tools": model.tools, "thinking": model.thinking}
        can = ", ".join(f"{what}: {'yes' if has else 'no'}" for what, has in abilities.items())
        yield Finding("Model", f"{name} ({can}, window: {model.window:,} tokens)")
    else:
        others = ", ".join(installed.models) or "none"
        problem = f"{name} is not among the installed chat models ({others})."
        yield Finding("Model", problem, f"Run: {launcher()} --model {name}")
