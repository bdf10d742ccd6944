"""Runs queries on our own tables, which `schema.py` describes."""

from typing import Any

from sqlalchemy import Engine, Executable

NO_LIMIT = 2**31 - 1


class Catalogue:
    """Each call is one statement. For several in one transaction, use `begin`."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.connect, self.begin = engine.connect, engine.begin

    def rows(self, query: Executable, values: Any = None) -> list[Any]:
        with self.connect() as db:
            return list(db.execute(query, values))

    def first(self, query: Executable, values: Any = None) -> Any:
        """The first row, or None."""
        return next(iter(self.rows(query, values)), None)

    def scalars(self, query: Executable) -> list[Any]:
        return [row[0] for row in self.rows(query)]

    def scalar(self, query: Executable, values: Any = None) -> Any:
        with self.connect() as db:
            return db.scalar(query, values)

    def write(self, statement: Executable, values: Any = None) -> int:
        """Returns the number of rows changed."""
        with self.begin() as db:
            return db.execute(statement, values).rowcount
