"""Options that several commands take, and the workspace that they open."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from threadglass import InputError

from ..background.progress import Progress

if TYPE_CHECKING:
    from threadglass import Workspace

UserOption = Annotated[str, typer.Option("--user", help="Whose threads and memories.")]
TenantOption = Annotated[str, typer.Option("--tenant", help="The group that the user is in.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask.")]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        help="An Ollama model, hf:OWNER/NAME, a folder, or practice. "
        "Installs and downloads whatever it needs.",
    ),
]


def open_workspace() -> "Workspace":
    from threadglass import Workspace

    # Being told to end, or losing the terminal, is like Ctrl+C: the words so far are saved.
    for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
        if signal.getsignal(number := getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    return Workspace.open()


@contextmanager
def model_ready(source: str | None) -> Iterator[None]:
    """Set the model up and make it the default. A server started here stops on leaving."""
    if source is None:
        yield
        return
    from ..models.registry import ModelRegistry
    from ..settings import load_settings

    models = ModelRegistry(load_settings())
    try:
        os.environ["OLLAMA_MODEL"] = models.set_up(source, ProgressLines()) or source
        yield
    finally:
        models.provider.stop()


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
