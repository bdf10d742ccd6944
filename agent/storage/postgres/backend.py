"""The backend that several machines can share, through LangGraph's own Postgres packages."""

import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any
from urllib.parse import quote

import psycopg
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres import PostgresStore
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import UniqueViolation
from psycopg.rows import dict_row
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import AsyncConnectionPool, ConnectionPool
from sqlalchemy import Connection, Engine, create_engine, event, text

from ...errors import StorageError
from ..backend import Backend, namespaces_in, strict_serializer
from ..catalogue import Catalogue
from ..error_messages import translate_errors, translate_errors_of
from ..migrations import migrate
from .locks import AdvisoryLocks

POOL_SIZE = 6  # for each of checkpoints, store and catalogue
WAIT_SECONDS = 10  # for a connection: long enough to sit out a restart

SIZE = """
    SELECT sum(pg_total_relation_size(oid)) FROM pg_class
    WHERE relkind = 'r'
    AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
"""
THREAD_SIZES = """
    SELECT thread_id, sum(size) FROM (
        SELECT thread_id, pg_column_size(checkpoint) + pg_column_size(metadata) AS size
        FROM checkpoints
        UNION ALL SELECT thread_id, pg_column_size(blob) FROM checkpoint_blobs
        UNION ALL SELECT thread_id, pg_column_size(blob) FROM checkpoint_writes
    ) AS sizes GROUP BY thread_id
"""
VACUUM = "VACUUM checkpoints, checkpoint_blobs, checkpoint_writes, store, said, memory_versions"
VACUUM += ", store_writes, calls, call_parts"


@asynccontextmanager
async def open_postgres(url: str) -> AsyncIterator[Backend]:
    async with AsyncExitStack() as stack:
        with translate_errors():
            backend = await _open(url, stack)
        yield backend


async def _open(url: str, stack: AsyncExitStack) -> Backend:
    with first_connection(url) as first:
        info = first.info
        location = f"Postgres at {info.host}:{info.port}, database {info.dbname}"
    locks = AdvisoryLocks(partial(_connect, url, autocommit=True))
    stack.callback(locks.close)
    engine = _engine(url, locks.key("writing"))
    stack.callback(engine.dispose)

    options: dict[str, Any] = {
        "kwargs": {"autocommit": True, "row_factory": dict_row, "connect_timeout": WAIT_SECONDS},
        "min_size": 1,
        "max_size": POOL_SIZE,
        "timeout": WAIT_SECONDS,
        "reconnect_timeout": WAIT_SECONDS,  # or its pauses would grow to minutes
        "open": False,
    }

    # After a restart every connection is dead, and a pool would pause after trying each.
    async def check_async(connection: Any) -> None:
        try:
            await AsyncConnectionPool.check_connection(connection)
        except psycopg.OperationalError:
            await async_pool.drain()
            raise

    def check(connection: Any) -> None:
        try:
            ConnectionPool.check_connection(connection)
        except psycopg.OperationalError:
            pool.drain()
            raise

    async_pool: Any = AsyncConnectionPool(url, check=check_async, **options)
    pool: Any = ConnectionPool(url, check=check, **options)
    await stack.enter_async_context(async_pool)
    checkpointer = AsyncPostgresSaver(async_pool, serde=strict_serializer())
    store = PostgresStore(stack.enter_context(pool))
    with locks.lock("set-up"):
        migrate(engine)
        await checkpointer.setup()
        store.setup()
    presence = stack.enter_context(locks.lock(f"open-{secrets.token_hex(8)}")).name

    def compact() -> None:
        with translate_errors(), pool.connection() as connection:
            connection.execute(VACUUM)

    catalogue = Catalogue(engine)
    return Backend(
        checkpointer,
        store,
        catalogue,
        lock=locks.lock,
        presence=presence,
        location=location,
        size=lambda: int(catalogue.scalar(text(SIZE))),
        thread_sizes=lambda: {key: int(n or 0) for key, n in catalogue.rows(text(THREAD_SIZES))},
        namespaces=partial(namespaces_in, catalogue),
        compact=compact,
        in_bulk=lambda: nullcontext(checkpointer),
    )


def _engine(url: str, writing: int) -> Engine:
    engine = create_engine(
        "postgresql+psycopg://",
        creator=partial(_connect, url),
        pool_size=POOL_SIZE,
        max_overflow=0,
        pool_pre_ping=True,
    )
    translate_errors_of(engine)

    @event.listens_for(engine, "before_execute")
    def one_writer_at_a_time(db: Connection, statement: Any, *_: Any) -> None:
        """As in SQLite, so that the catalogue's code is right on both."""
        if getattr(statement, "is_dml", False) and (
            db.get_transaction() is None or db.info.get("writing") is not db.get_transaction()
        ):
            db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({writing})")
            db.info["writing"] = db.get_transaction()

    return engine


class _WithoutNul(StrDumperUnknown):
    """A model can write U+0000, which Postgres' text cannot hold. Checkpoints keep it."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


def _connect(url: str, *, autocommit: bool = False) -> psycopg.Connection[Any]:
    connection = psycopg.connect(url, autocommit=True, connect_timeout=WAIT_SECONDS)
    connection.adapters.register_dumper(str, _WithoutNul)
    # A process that hangs in mid-transaction must not hold up the others for ever.
    connection.execute("SET lock_timeout = '20s'; SET idle_in_transaction_session_timeout = '60s'")
    connection.autocommit = autocommit
    return connection


def first_connection(url: str) -> psycopg.Connection[Any]:
    """Says why it failed, which a pool would not."""
    try:
        return _connect(url, autocommit=True)
    except psycopg.ProgrammingError:  # its text may quote the password
        raise StorageError(
            "A Postgres address should look like postgresql://USER:PASSWORD@HOST/DATABASE, "
            "with signs in the password percent-encoded."
        ) from None
    except psycopg.Error as error:
        raise StorageError(f"Cannot reach Postgres: {str(error).splitlines()[0]}") from None


def in_schema(url: str, name: str) -> str:
    """The address of a schema in the same database. It is created if need be."""
    options = quote(f"{conninfo_to_dict(url).get('options', '')} -csearch_path={name}")
    with translate_errors(), first_connection(url) as connection, suppress(UniqueViolation):
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {name}")
    return f"{url}{'&' if '?' in url else '?'}options={options}"


@contextmanager
def scratch_schema(url: str) -> Iterator[str]:
    """The address of an empty schema, which is dropped afterwards."""
    address = in_schema(url, name := f"threadglass_scratch_{secrets.token_hex(6)}")
    try:
        yield address
    finally:
        with translate_errors(), first_connection(url) as connection:
            connection.execute(f"DROP SCHEMA {name} CASCADE")
