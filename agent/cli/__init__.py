"""`python -m agent`. Commands import what they need when they run, so `--help` is instant."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from ..errors import describe
from . import chat, doctor, exercises, isolation, memory, serve, storage, threads, users
from .common import (
    ContextOption,
    GraphOption,
    ModelOption,
    TenantKeyOption,
    UserKeyOption,
    use_graph,
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(chat.chat)
app.command()(doctor.doctor)
app.command()(isolation.check_isolation)
for command in (storage.storage, storage.backup, storage.restore, storage.cleanup):
    app.command()(command)
app.add_typer(exercises.app, name="exercises")
app.add_typer(memory.app, name="memory")
app.add_typer(threads.app, name="threads")
app.add_typer(users.app, name="users")


@app.callback(invoke_without_command=True)
def threadglass(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a tab.")] = False,
    model: ModelOption = None,
    graph: GraphOption = None,
    user_key: UserKeyOption = None,
    tenant_key: TenantKeyOption = None,
    values: ContextOption = None,
    database: Annotated[
        str | None, typer.Option("--open", help="Show another app's SQLite file or Postgres.")
    ] = None,
    share: Annotated[
        bool, typer.Option("--share", help="Serve the network, with sign-in.")
    ] = False,
) -> None:
    """See, steer and test what an agent remembers. With no command, serves the app."""
    context.obj = model
    use_graph(graph, user_key, tenant_key, values)
    if database:
        os.environ["THREADGLASS_OPEN"] = database
    if context.invoked_subcommand is None:
        serve.serve(port, model, share=share, open_browser=not no_browser)


def main() -> None:
    # An old console shows ? for what it cannot print, instead of ending the command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Loading LangGraph makes many objects that stay, and collecting among them takes long.
    gc.set_threshold(50_000)
    try:
        app(prog_name="threadglass")
    except Exception as error:
        print(describe(error), file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()
