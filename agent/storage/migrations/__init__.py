"""Brings a catalogue of any earlier format up to date, all at once or not at all."""

from pathlib import Path

from sqlalchemy import Engine, inspect, text

from ...errors import StorageError

FOLDER = Path(__file__).parent
FORMATS = sorted(file.name.partition("_")[0] for file in FOLDER.glob("versions/[0-9]*.py"))


def migrate(catalogue: Engine) -> None:
    with catalogue.connect() as connection:
        found = None
        if inspect(connection).has_table("alembic_version"):
            found = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if found == FORMATS[-1]:
            return
        if found and found not in FORMATS:
            raise StorageError(
                f"This data has format {found}, from a newer Threadglass. "
                "Update Threadglass to open it. Nothing was changed."
            )
        # Slow to import, and needed only on a first start or an upgrade.
        from alembic import command, config

        # Python's sqlite3 would commit each CREATE by itself.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        setup = config.Config(attributes={"connection": connection})
        setup.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(setup, "head")
        connection.commit()
