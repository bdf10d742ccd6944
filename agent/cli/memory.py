"""`memory list`, `add`, `search`, `delete`, `import`, `export` and `score`."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

import threadglass
from threadglass import InputError

from .common import (
    InputFile,
    ModelOption,
    TenantOption,
    UserOption,
    model_ready,
    one_line,
    open_data,
    read_bytes,
    settings,
    show,
    show_backups,
    write_privately,
)

app = typer.Typer(help="See and change long-term memory.", no_args_is_help=True)
Shared = Annotated[bool, typer.Option("--knowledge", help="The tenant's shared knowledge instead.")]


@contextmanager
def _collection(
    user: str, tenant: str, knowledge: bool
) -> Iterator["threadglass.MemoryCollection"]:
    if settings().graph:
        raise InputError("These commands are for the built-in agent. Use the Memory page.")
    with open_data() as data:
        yield data.knowledge(tenant) if knowledge else data.memories(user, tenant)


def _print(memories: Sequence["threadglass.Memory"]) -> None:
    for memory in memories:
        score = "" if memory.score is None else f"{memory.score:.2f}\t"
        show(f"{score}{memory.key}\t{memory.place}\t{one_line(memory.text)}")
    if not memories:
        show("No memories found.", aside=True)


@app.command("list")
def list_memories(user: UserOption, tenant: TenantOption, knowledge: Shared = False) -> None:
    """Key, namespace and text of each memory."""
    with _collection(user, tenant, knowledge) as collection:
        _print(collection.list())


@app.command()
def add(
    text: str,
    user: UserOption,
    tenant: TenantOption,
    knowledge: Shared = False,
    namespace: Annotated[str, typer.Option(help="Such as preferences/food.")] = "memories",
    pin: Annotated[bool, typer.Option("--pin", help="Put it in every prompt.")] = False,
) -> None:
    """Save one fact."""
    with _collection(user, tenant, knowledge) as collection:
        _print([collection.add(text, namespace=namespace, pinned=pin)])


@app.command()
def search(
    query: str,
    user: UserOption,
    tenant: TenantOption,
    knowledge: Shared = False,
    limit: Annotated[int, typer.Option(min=1)] = 5,
) -> None:
    """The best matches with their scores, ranked as the agent ranks them."""
    with _collection(user, tenant, knowledge) as collection:
        _print(collection.search(query, limit))
        if problem := collection.store.search_index.embedder.problem:
            show(f"Searched by keyword only. {problem}", aside=True)


@app.command()
def delete(
    keys: list[str],
    user: UserOption,
    tenant: TenantOption,
    knowledge: Shared = False,
    erase: Annotated[bool, typer.Option("--erase", help="Blank the history too.")] = False,
) -> None:
    """Delete memories by key."""
    with _collection(user, tenant, knowledge) as collection:
        (collection.erase if erase else collection.delete)(*keys)
        if erase:
            show_backups([*map(collection.get, keys)])


@app.command("import")
def import_file(
    file: InputFile, user: UserOption, tenant: TenantOption, knowledge: Shared = False
) -> None:
    """Add the memories in a .json, .csv, .txt or .md file: all of them, or none."""
    from ..memory.files.formats import read_entries
    from ..memory.files.import_export import import_entries

    entries = read_entries(file.name, read_bytes(file))
    with _collection(user, tenant, knowledge) as collection:
        added = len(import_entries(collection, entries))
    show(f"Added {added:,}. Already there: {len(entries) - added:,}.")


@app.command()
def export(
    user: UserOption,
    tenant: TenantOption,
    file: Annotated[Path | None, typer.Argument(help="Default: standard output.")] = None,
    knowledge: Shared = False,
    kind: Annotated[
        Literal["json", "csv"] | None, typer.Option("--format", help="Default: by file name.")
    ] = None,
) -> None:
    """Write all memories as JSON or CSV."""
    from ..memory.files.import_export import export_memories

    if file and not kind and file.suffix.lower() not in (".json", ".csv"):
        raise InputError(f"{file.name} should end in .json or .csv.")
    kind = kind or ("csv" if file and file.suffix.lower() == ".csv" else "json")
    with _collection(user, tenant, knowledge) as collection:
        if collection.owner() is None:
            raise InputError(f"Nothing is stored for {tenant if knowledge else user}.")
        text = export_memories(collection, kind)
    if file:
        write_privately(file, text)
    else:
        sys.stdout.buffer.write(text.encode())


@app.command()
def score(context: typer.Context, model: ModelOption = None) -> None:
    """Measure how well a model learns, on model-labelled cases. Touches none of your data."""
    from .learning_score import score_learning

    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with model_ready(model or context.obj):
        for result in score_learning(settings()):
            totals[result.group][verdict := result.case.verdict(result.held)] += 1
            held = result.problem or " | ".join(result.held) or "nothing"
            show(f"{verdict:<8}{result.case.message}  ->  {held}", aside=True)
    for group, count in totals.items():
        show(f"{group:<10}{count['right']} right, {count['missed']} missed, {count['wrong']} wrong")
