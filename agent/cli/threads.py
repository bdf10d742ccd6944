"""`threads list`, `show`, `answer`, `export`, `import`, `pin`, `clear` and `delete`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import threadglass
from threadglass import InputError, NotFoundError

from .chat import print_approval, print_turn
from .common import (
    InputFile,
    TenantOption,
    UserOption,
    YesOption,
    one_line,
    open_data,
    open_workspace,
    read_bytes,
    show,
    show_backups,
    write_privately,
)

app = typer.Typer(
    help="List, read, move and delete threads, and answer approvals.", no_args_is_help=True
)


@app.command("list")
def list_threads(
    user: UserOption,
    tenant: TenantOption,
    search: Annotated[str | None, typer.Option(help="Words in a title or message.")] = None,
) -> None:
    """Most recent first: thread_id, time and title."""
    from ..threads.catalogue.search import search_threads
    from ..threads.catalogue.threads import ThreadTable

    with open_data() as data:
        profile, catalogue, found = data.account(user, tenant).find(), data.backend.catalogue, []
        if profile and search:
            found = [match.thread for match in search_threads(catalogue, profile, search, 1000)]
        elif profile:
            found = ThreadTable(catalogue).recent(profile, None)
        for record in found:
            waits = "\t[needs approval]" if record.approval else ""
            when = datetime.fromtimestamp(record.updated_at)
            show(f"{record.thread_id}\t{when:%Y-%m-%d %H:%M}\t{record.title}{waits}")
        if not found:
            show(f"No threads found for {profile.name if profile else user}.", aside=True)


@app.command("show")
def show_thread(thread_id: str, user: UserOption, tenant: TenantOption) -> None:
    """Print the current branch."""
    from ..messages.notes import notes_of

    with _opened(thread_id, user, tenant) as thread:
        for message in thread.messages():
            if message.text:
                speaker = notes_of(message).get("model") or message.name or user
                show(f"{speaker}: {message.text}\n")
        print_approval(thread)


@app.command()
def answer(
    thread_id: str,
    approval_id: Annotated[str, typer.Argument(help="As `show` prints it.")],
    user: UserOption,
    tenant: TenantOption,
    approve: Annotated[list[int] | None, typer.Option(help="A call's number. Repeatable.")] = None,
    decline: Annotated[list[int] | None, typer.Option(help="A call's number. Repeatable.")] = None,
    reason: Annotated[str, typer.Option(help="Why the declined calls are declined.")] = "",
    edit: Annotated[
        list[str] | None, typer.Option(help="Approve with another argument: 1:place=Oslo.")
    ] = None,
) -> None:
    """Answer a waiting approval: one decision for each call."""
    from threadglass import Decision

    edits: dict[int, dict[str, str]] = {number: {} for number in approve or ()}
    for change in edit or ():
        if not (found := re.fullmatch(r"(\d{1,3}):(\w+)=(.*)", change, re.DOTALL)):
            raise InputError(f"Write --edit as NUMBER:NAME=VALUE, not {change}.")
        edits.setdefault(int(found[1]), {})[found[2]] = found[3]
    with _opened(thread_id, user, tenant) as thread:
        waiting = thread.approvals.waiting()
        calls = dict(enumerate(waiting.calls if waiting and waiting.id == approval_id else (), 1))
        if calls and sorted([*edits, *(decline or ())]) != list(calls):
            raise InputError(f"Approve or decline each of the calls 1 to {len(calls)}, once.")
        decisions = {
            call["id"] or "": Decision(action="approve", arguments=call["args"] | edits[number])
            if number in edits
            else Decision(action="decline", reason=reason[:2000])
            for number, call in calls.items()
        }
        print_turn(thread, thread.approvals.answer(approval_id, decisions))


@app.command()
def export(
    thread_id: str,
    file: Annotated[Path, typer.Argument(help="Ends in .json for all branches, or .md to read.")],
    user: UserOption,
    tenant: TenantOption,
) -> None:
    """Write a thread to a file."""
    writers = {".json": threadglass.to_json, ".md": threadglass.to_markdown}
    if (write := writers.get(file.suffix.lower())) is None:
        raise InputError(f"{file.name} should end in .json or .md.")
    with _opened(thread_id, user, tenant) as thread:
        write_privately(file, write(thread))


@app.command("import")
def import_file(
    file: InputFile,
    user: UserOption,
    tenant: TenantOption,
    thread_id: Annotated[str | None, typer.Option("--thread", help="Default: the file's.")] = None,
) -> None:
    """Add a thread from its JSON export, or from a list of roles and contents."""
    with open_workspace() as workspace:
        owner = workspace.user(user, tenant)
        document = owner.thread().read_file(read_bytes(file))
        thread = owner.thread(document.thread_id if thread_id is None else thread_id)
        thread.restore(document)
    show(f"Imported {thread.id}.")
    if lost := len(document.unreadable):
        show(f"It was damaged: {lost:,} messages are only in the file, under `unreadable`.")


@app.command()
def delete(
    thread_id: str,
    user: UserOption,
    tenant: TenantOption,
    yes: YesOption = False,
    undo: Annotated[bool, typer.Option("--undo-memories", help="Undo what it saved.")] = False,
) -> None:
    """Delete a thread and all its checkpoints."""
    with _opened(thread_id, user, tenant) as thread:
        record = thread.existing()
        for change in (changes := thread.traces.in_force()):
            show(f"It {change.action} the memory: {one_line(change.text)}", aside=True)
        if not yes:
            typer.confirm(f"Delete {thread.id} ({thread.title}) for good?", abort=True)
            undo = undo or (bool(changes) and typer.confirm("Undo those changes too?"))
        thread.delete(undo_memories=undo)
        show_backups([record])


@app.command()
def clear(thread_id: str, user: UserOption, tenant: TenantOption, yes: YesOption = False) -> None:
    """Remove a thread's messages and checkpoints. Its thread_id and settings stay."""
    with _opened(thread_id, user, tenant) as thread:
        record = thread.existing()
        if not yes:
            typer.confirm(f"Clear {thread.id} ({thread.title}) for good?", abort=True)
        thread.clear()
        show_backups([record])


@app.command()
def pin(
    thread_id: str,
    user: UserOption,
    tenant: TenantOption,
    off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False,
) -> None:
    """Keep a thread from cleanup."""
    with _opened(thread_id, user, tenant) as thread:
        thread.pin(not off)


@contextmanager
def _opened(thread_id: str, user: str, tenant: str) -> Iterator["threadglass.Thread"]:
    with open_workspace() as workspace:
        owner = workspace.user(user, tenant)
        if (thread := owner.thread(thread_id)).record() is None:
            raise NotFoundError(f"{owner.name} has no thread called {thread.id}.")
        yield thread
