"""Which backend the settings ask for. Only its own libraries are loaded."""

import importlib.util
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager

from ..errors import StorageError
from ..settings import Settings
from .backend import Backend


def open_backend(settings: Settings) -> AbstractAsyncContextManager[Backend]:
    if settings.storage == "memory":
        from .in_memory import open_in_memory

        return open_in_memory()
    if settings.storage == "sqlite":
        from .sqlite.backend import open_sqlite

        return open_sqlite(settings.home)
    need_postgres_packages()
    from .postgres.backend import open_postgres

    return open_postgres(settings.database)


@contextmanager
def scratch_database(settings: Settings) -> Iterator[str]:
    """A value for `database` of the same kind that, with a new `home`, holds nobody's data."""
    if settings.storage != "postgres":
        yield settings.database
        return
    need_postgres_packages()
    from .postgres.backend import scratch_schema

    with scratch_schema(settings.database) as url:
        yield url


def settings_for_graph(settings: Settings, key: str) -> Settings:
    """Each graph has a data folder of its own, and on Postgres a schema."""
    changes: dict[str, object] = {"home": settings.home / "graphs" / key}
    if settings.storage == "postgres":
        need_postgres_packages()
        from .postgres.backend import in_schema

        changes["database"] = in_schema(settings.database, f"threadglass_{key}")
    return settings.model_copy(update=changes)


def need_postgres_packages() -> None:
    if not all(map(importlib.util.find_spec, ("psycopg", "langgraph.checkpoint.postgres"))):
        raise StorageError(
            "Postgres needs more packages. `python start.py` installs them. In an environment "
            "of your own, run `pip install -r requirements-postgres.txt`."
        )
