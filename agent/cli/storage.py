"""`storage`, `backup`, `restore` and `cleanup`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import threadglass
from threadglass import InputError

from .common import (
    YesOption,
    open_data,
    open_workspace,
    settings,
    show,
    show_backups,
    storage_settings,
)

if TYPE_CHECKING:
    from ..storage.sqlite.backups import Backups


def storage() -> None:
    """Sizes and checkpoint counts of each user, largest first."""
    from ..upkeep.usage import in_units, size_warning, usage

    with open_data() as workspace:
        show(f"{workspace.location}: {in_units(workspace.backend.size())}", aside=True)
        for user in usage(workspace):
            counts = f"{len(user.threads)} threads\t{user.checkpoints} checkpoints"
            size = f"{in_units(user.size)}\t{counts}\t{user.memories} memories"
            show(f"{user.tenant}\t{user.name}\t{size}")
        if warning := size_warning(workspace):
            show(warning, aside=True)


def backup(file: Path) -> None:
    """Copy the whole database into a new file. The app can go on running."""
    _backups().write(file)
    show(f"Wrote {file}.")


def restore(file: Path) -> None:
    """Check a backup, and put it in place of the database. The app must be stopped."""
    kept = _backups().restore(file)
    show(f"Restored {file}." + (f" What it replaced is kept as {kept}." if kept else ""))


def cleanup(
    older_than: Annotated[str, typer.Option(help="Idle for longer than this: 30d, 12h, 6w.")],
    user: Annotated[str | None, typer.Option(help="Default: everyone.")] = None,
    tenant: Annotated[str | None, typer.Option(help="Default: all.")] = None,
    yes: YesOption = False,
) -> None:
    """List idle threads, then ask whether to remove them. Pinned threads and memories stay."""
    with open_workspace() as workspace:
        plan = threadglass.Cleanup(workspace, older_than, tenant=tenant, user=user)
        for group, name, record in plan.idle:
            last = datetime.fromtimestamp(record.updated_at)
            show(f"{group}\t{name}\t{record.thread_id}\t{last:%Y-%m-%d}\t{record.title}")
        if not plan.idle:
            show("No thread has been idle for that long.", aside=True)
            return
        if not yes:
            typer.confirm(f"Remove these {len(plan.idle):,} for good?", abort=True)
        removed = [idle.record for idle in plan.run()]
        show_backups(removed, f"Removed {len(removed):,}. ")


def _backups() -> "Backups":
    from ..storage.sqlite.backups import FOR_POSTGRES, Backups

    if settings().storage == "memory":
        raise InputError("THREADGLASS_DATABASE is `memory`, so there is no database on disk.")
    if settings().storage == "postgres":
        raise InputError(FOR_POSTGRES)
    return Backups(storage_settings().home)
