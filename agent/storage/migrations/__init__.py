"""Brings a catalogue of any earlier format up to date, all at once or not at all."""

import threading
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Engine, inspect, text

from ...errors import StorageError

FOLDER = Path(__file__).parent
FORMATS = sorted(file.name.partition("_")[0] for file in FOLDER.glob("versions/[0-9]*.py"))

_alembic = threading.Lock()  # it keeps its connection in a global, and sandboxes open at once


def migrate(engine: Engine, before: Callable[[str], object] = lambda _: None) -> None:
    """`before` is told the old format, if there is data to upgrade."""
    with engine.connect() as connection:
        found = None
        if inspect(connection).has_table("alembic_version"):
            found = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if found == FORMATS[-1]:
            return
        if found:
            refuse_newer(found)
            before(found)
        # Slow to import, and needed only on a first start or an upgrade.
        from alembic import command, config

        if connection.dialect.name == "sqlite":  # Python's sqlite3 commits each CREATE by itself
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        setup = config.Config(attributes={"connection": connection})
        setup.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        with _alembic:
            command.upgrade(setup, "head")
        connection.commit()


def refuse_newer(found: str) -> None:
    if found not in FORMATS:
        raise StorageError(
            f"This data has format {found}, from a newer Threadglass. "
            "Update Threadglass to open it. Nothing was changed."
        )
