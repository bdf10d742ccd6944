"""Options that several commands take, and the workspace that they open."""

import json
import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import threadglass
from threadglass import InputError

from ..background.progress import Progress

if TYPE_CHECKING:
    from ..stored_data import StoredData


def _name_option(flag: str, about: str, default: str) -> Any:
    about = f"{about} Default: {default}."
    return typer.Option(flag, help=about, default_factory=lambda: default, show_default=False)


UserOption = Annotated[str, _name_option("--user", "Whose threads and memories.", "guest")]
TenantOption = Annotated[str, _name_option("--tenant", "The user's group.", "default")]
InputFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
GraphOption = Annotated[
    str | None,
    typer.Option(
        "--graph", help="A graph of your own: module:name, file.py:name or a langgraph.json."
    ),
]
UserKeyOption = Annotated[
    str | None, typer.Option("--user-key", help="Its name for the user. Default: user_id.")
]
TenantKeyOption = Annotated[
    str | None, typer.Option("--tenant-key", help="Its name for the tenant. Default: tenant_id.")
]
ContextOption = Annotated[
    list[str] | None, typer.Option("--context", help="NAME=VALUE for its context. Repeatable.")
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        help="An Ollama model, hf:OWNER/NAME, a folder, api:NAME, or practice. "
        "Installs and downloads whatever it needs.",
    ),
]


def use_graph(
    graph: str | None, user_key: str | None, tenant_key: str | None, context: list[str] | None
) -> None:
    """The options become settings, which is how the server and every command get them."""
    values = {"GRAPH": graph, "USER_KEY": user_key, "TENANT_KEY": tenant_key}
    if context:
        given = named_values("--context", context)
        values["GRAPH_CONTEXT"] = json.dumps(settings().graph_context | given)
    os.environ.update({f"THREADGLASS_{name}": value for name, value in values.items() if value})


def named_values(flag: str, pairs: list[str]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if not re.match(r"\w+=", pair)]:
        raise InputError(f"Write {flag} as NAME=VALUE, not {wrong[0]}.")
    return dict(pair.split("=", 1) for pair in pairs)


def storage_settings() -> "threadglass.Settings":
    """With a graph of your own, they name that graph's database."""
    if (loaded := settings()).graph is None:
        return loaded
    from ..graphs.custom.source import source_of
    from ..storage.open_backend import settings_for_graph

    return settings_for_graph(loaded, source_of(loaded.graph).key)


def settings() -> "threadglass.Settings":
    from ..settings import load_settings

    return load_settings()


def open_data() -> "StoredData":
    """For a command that needs no graph."""
    from ..stored_data import StoredData

    return StoredData(storage_settings())


def open_workspace(*, in_its_folder: bool = False) -> "threadglass.Workspace":
    # Being told to end, or losing the terminal, is like Ctrl+C: the words so far are saved.
    for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
        if signal.getsignal(number := getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    if in_its_folder and (loaded := settings()).graph:
        from ..graphs.custom.source import enter_project
        from ..workspace.graph_workspace import GraphWorkspace

        return GraphWorkspace.load(loaded, enter_project(loaded.graph))
    return threadglass.Workspace.open()


@contextmanager
def model_ready(source: str | None) -> Iterator[None]:
    """Set the model up and make it the default. A server started here stops on leaving."""
    if source is None:
        yield
        return
    import asyncio

    from ..models.registry import ModelRegistry

    models = ModelRegistry(settings())
    try:
        if models.settings.api_url:
            source = asyncio.run(_find(models.settings, source))
        os.environ["OLLAMA_MODEL"] = models.set_up(source, ProgressLines()) or source
        yield
    finally:
        models.provider.stop()


async def _find(settings: "threadglass.Settings", name: str) -> str:
    from ..models.registry import ModelRegistry

    models = ModelRegistry(settings)
    try:
        return await models.find(name)
    finally:
        await models.close()


class ProgressLines:
    """A line for each step and each tenth of a download, which suits a log as well as a screen."""

    def __init__(self) -> None:
        self._last: tuple[str, int] | None = None

    def __call__(self, progress: Progress) -> None:
        if (stage := (progress.doing, int(progress.fraction * 10))) != self._last:
            self._last = stage
            print(progress, file=sys.stderr)


def show(text: str, *, end: str = "\n", aside: bool = False) -> None:
    """Without control characters, which would let a model's text command the terminal."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
    print(text, end=end, file=sys.stderr if aside else sys.stdout, flush=True)


def show_backups(erased: Sequence[Any], done: str = "") -> None:
    """Says which backups still hold what was erased."""
    from ..upkeep.backup_contents import about_backups, backups_holding

    where = storage_settings()
    show(done + about_backups(where, backups_holding(where, erased)), aside=not done)


def one_line(text: str) -> str:
    return " ".join(text.split())


def read_bytes(file: Path) -> bytes:
    from ..text.read_file import MAX_BYTES

    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file.name} is larger than {MAX_BYTES // 10**6} MB.")
    with file.open("rb") as source:
        return source.read(MAX_BYTES + 1)  # a pipe has no size


def write_privately(file: Path, text: str) -> None:
    """An export is as private as the database that it came from."""
    try:
        if file.is_file():
            with file.open("rb") as old:
                if old.read(15) == b"SQLite format 3" or file.name.endswith(".db-wal"):
                    raise InputError(f"{file} is a database or a backup. Choose another name.")
        with open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as target:
            target.write(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None
