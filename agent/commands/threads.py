"""`threads list`, `show` and `delete`."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import NotFoundError
from .common import TenantOption, UserOption, open_workspace, show

if TYPE_CHECKING:
    from ..threads.thread import Thread
    from ..user import User

app = typer.Typer(help="List, read and delete threads.", no_args_is_help=True)


@app.command("list")
def list_threads(
    user: UserOption = "guest",
    tenant: TenantOption = "default",
    search: Annotated[str | None, typer.Option(help="Words in a title or message.")] = None,
) -> None:
    """Most recent first: thread_id, time and title."""
    with open_workspace() as workspace:
        owner = workspace.user(user, tenant)
        found = (
            [m.thread for m in owner.search_threads(search, 1000)] if search else owner.threads()
        )
        for record in found:
            when = datetime.fromtimestamp(record.updated_at)
            show(f"{record.thread_id}\t{when:%Y-%m-%d %H:%M}\t{record.title}")
        if not found:
            show(f"No threads found for {owner.name}.", aside=True)


@app.command("show")
def show_thread(
    thread_id: str, user: UserOption = "guest", tenant: TenantOption = "default"
) -> None:
    """Print the current branch."""
    with open_workspace() as workspace:
        for message in _existing(workspace.user(user, tenant), thread_id).messages():
            if message.text:
                speaker = message.response_metadata.get("model") or message.name or user
                show(f"{speaker}: {message.text}\n")


@app.command()
def delete(
    thread_id: str,
    user: UserOption = "guest",
    tenant: TenantOption = "default",
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Delete a thread and all its checkpoints."""
    with open_workspace() as workspace:
        thread = _existing(workspace.user(user, tenant), thread_id)
        if not yes:
            typer.confirm(f"Delete {thread.id} for good?", abort=True)
        thread.delete()


def _existing(user: "User", thread_id: str) -> "Thread":
    thread = user.thread(thread_id)
    if thread.record() is None:
        raise NotFoundError(f"{user.name} has no thread called {thread.id}.")
    return thread
