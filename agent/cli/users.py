"""`users list`, `export`, `import` and `erase`."""

from pathlib import Path
from typing import Annotated

import typer

import threadglass
from threadglass import NotFoundError

from .common import (
    InputFile,
    TenantOption,
    YesOption,
    open_data,
    open_workspace,
    read_bytes,
    show,
    show_backups,
    write_privately,
)

app = typer.Typer(help="List users, and move or erase all of one.", no_args_is_help=True)


@app.command("list")
def list_users() -> None:
    """Tenant and name of everyone."""
    with open_data() as data:
        for tenant in data.tenants():
            for name in data.users(tenant):
                show(f"{tenant}\t{name}")


@app.command()
def export(name: str, file: Path, tenant: TenantOption) -> None:
    """Write a user's threads, memories and lessons to a JSON file."""
    with open_workspace() as workspace:
        write_privately(file, threadglass.export_user(workspace.user(name, tenant)))


@app.command("import")
def import_file(
    file: InputFile,
    user: Annotated[str | None, typer.Option(help="Default: the file's.")] = None,
    tenant: Annotated[str | None, typer.Option(help="Default: the file's.")] = None,
    merge: Annotated[bool, typer.Option("--merge", help="Add it to someone who exists.")] = False,
) -> None:
    """Add a user from an export. If it is cut short, run it again."""
    content = threadglass.read_user(read_bytes(file))
    with open_workspace() as workspace:
        target = workspace.user(user or content.name, tenant or content.tenant)
        threadglass.import_user(target, content, merge=merge)
        counts = f"{len(target.threads()):,} threads and {len(target.memories.list()):,} memories"
        show(f"{target.name}, of the tenant {target.tenant}, now has {counts}.")


@app.command()
def erase(name: str, tenant: TenantOption, yes: YesOption = False) -> None:
    """Remove all that is stored about a user."""
    with open_workspace() as workspace:
        user = workspace.user(name, tenant)
        if user.memories.owner() is None:
            raise NotFoundError(f"Nothing is stored for {user.name} in the tenant {user.tenant}.")
        if not yes:
            whom = f"{user.name}, of the tenant {user.tenant}"
            typer.confirm(f"Erase {whom}, with {len(user.threads()):,} threads?", abort=True)
        user.erase()
        show_backups([user], "Erased. ")
