"""Checks settings, database, model servers and model, and says how to mend each."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import typer

import threadglass
from threadglass import ThreadglassError

from .. import launcher
from ..text.preview import preview
from . import common
from .common import show

if TYPE_CHECKING:
    from ..models.provider import Provider
    from ..models.status import ModelStatus


class Finding(NamedTuple):
    part: str
    state: str
    remedy: str | None = None  # None when all is well


def doctor() -> None:
    """Check settings, database, model servers and model, and say how to mend each."""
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
    registry = models.registry
    name, ollama, api = registry.canonical(None), registry.provider, registry.api
    is_practice, provider = name == registry.practice.name, registry.provider_of(name)
    installed = models.refresh() if api.address or not is_practice else None
    names = installed.models if installed else {}
    others = [each for each in names if registry.provider_of(each) is api]
    if installed and installed.api_problem:
        yield Finding(api.name, installed.api_problem, "Mend it, or unset THREADGLASS_API_URL.")
    elif api.address:
        listed = preview(", ".join(others), 200) or "no chat model"
        yield Finding(api.name, f"{_answers(api)} It has {listed}.")
    if is_practice or installed is None:
        yield Finding("Model", f"The practice model: rules, not AI. It needs no {ollama.name}.")
        return
    if provider is ollama and others and name not in installed.models:
        unused = installed.problem or f"{name} is not installed in it."
        yield Finding(ollama.name, f"Not needed. {unused}")
        name = others[0]
        yield Finding("Default", f"Choose {name} on the page, or set OLLAMA_MODEL={name}.")
    elif provider is ollama and installed.problem:
        yield Finding(ollama.name, installed.problem, ollama.remedy())
        yield Finding("Model", f"{name} cannot be checked.", f"Mend {ollama.name} first.")
        return
    elif provider is ollama:
        yield Finding(ollama.name, _answers(ollama))
    if model := installed.models.get(name):
        abilities = {"tools": model.tools, "thinking": model.thinking}
        can = ", ".join(f"{what}: {'yes' if has else 'no'}" for what, has in abilities.items())
        yield Finding("Model", f"{name} ({can}, window: {model.window:,} tokens)")
    else:
        known = preview(", ".join(installed.models), 200) or "none"
        problem = f"{name} is not among the installed chat models ({known})."
        get_it = f"Run: {launcher()} --model {name}"
        yield Finding("Model", problem, get_it if provider is ollama else "Change OLLAMA_MODEL.")


def _answers(provider: "Provider") -> str:
    away = " That is not this computer, and chats and memories go there." * bool(provider.remote)
    return f"Answers at {provider.address}.{away}"
