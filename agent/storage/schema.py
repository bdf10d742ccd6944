"""The catalogue: small tables beside LangGraph's own, so that no page has to scan checkpoints.

A change here needs a new file in `migrations/versions`. Times are seconds since 1970.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData()
IS_MARKED = text("(pinned OR approval IS NOT NULL)")  # such threads are listed however old they are


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _belongs_to(name: str, table: str, *, key: bool = False) -> Column[int]:
    parent = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, parent, nullable=False, primary_key=key)


tenants = Table(
    "tenants",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("lookup", Text, nullable=False, unique=True),  # the name in lower case
    Column("label", Text, nullable=False, unique=True),
)

profiles = Table(
    "profiles",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("tenant", "tenants"),
    _required("lookup", Text),
    _required("name", Text),
    _required("label", Text),
    _required("learning", Text),
    _required("active_at", Double),
    UniqueConstraint("tenant", "lookup"),
    UniqueConstraint("tenant", "label"),
    sqlite_autoincrement=True,
)

threads = Table(
    "threads",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("profile", "profiles"),
    _required("thread_id", Text),
    _required("key", Text),  # the checkpointer's name for it
    _required("title", Text),
    _required("options", JSON),
    Column("head", Text),  # the last checkpoint of the current branch
    Column("problem", Text),  # why the last turn did not finish
    Column("approval", JSON(none_as_null=True)),  # the calls that the current branch waits on
    Column("metadata", JSON(none_as_null=True)),
    Column("last_model", Text),  # if the last run was given another model than the thread's
    Column("left_branch", Boolean),  # until the user has decided about that branch's memories
    Column("pending", Text),  # "run", "clear" or "delete", while checkpoints may disagree with us
    _required("created_at", Double),
    _required("updated_at", Double),
    Column("pinned", Boolean),  # cleanup spares it
    UniqueConstraint("profile", "thread_id"),
    Index("threads_by_recency", "profile", "updated_at"),
    Index("threads_pending", "pending"),
    Index(
        "threads_marked",
        "profile",
        "updated_at",
        sqlite_where=IS_MARKED,
        postgresql_where=IS_MARKED,
    ),
    sqlite_autoincrement=True,
)

steps = Table(
    "steps",
    metadata,
    _belongs_to("thread", "threads", key=True),
    Column("id", Text, primary_key=True),  # the checkpoint's id
    Column("parent", Text),
    _required("step", Integer),
    _required("node", Text),
    Column("next", Text),
    _required("added", Text),
    _required("message_count", Integer),
    _required("created_at", Double),
    _required("turn", Integer),
    sqlite_with_rowid=False,
)

turns = Table(
    "turns",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("thread", "threads"),
    Column("parent", Integer),
    _required("number", Integer),
    _required("tip", Text),
    Column("question_id", Text),
    _required("question", Text),
    _required("outcome", Text),
    Column("approval", JSON(none_as_null=True)),
    Column("metadata", JSON(none_as_null=True)),
    _required("used_at", Double),
    Index("turns_by_age", "thread", "id"),
    Index("turns_by_parent", "thread", "parent"),
)

tags = Table(
    "tags",
    metadata,
    _belongs_to("thread", "threads", key=True),
    Column("checkpoint", Text, primary_key=True),
    Column("tag", Text, primary_key=True),
    sqlite_with_rowid=False,
)

# What was said, for search. On SQLite, triggers keep the FTS5 table `said_index` in step.
said = Table(
    "said",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("thread", "threads"),
    _required("message_id", Text),
    _required("text", Text),
    UniqueConstraint("thread", "message_id"),
)

# System prompts and tool schemas, which a reply's request names by hash.
parts = Table("parts", metadata, Column("hash", Text, primary_key=True), _required("text", Text))

thread_parts = Table(
    "thread_parts",
    metadata,
    _belongs_to("thread", "threads", key=True),
    Column("hash", Text, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

memory_versions = Table(
    "memory_versions",
    metadata,
    Column("seq", Integer, primary_key=True),
    _required("owner", Text),
    _required("id", Text),  # stays the same when a memory is moved
    _required("version", Integer),
    _required("namespace", Text),
    _required("key", Text),
    Column("value", JSON(none_as_null=True)),  # null once erased
    _required("gist", Text),  # the fingerprint of its words
    _required("pinned", Boolean),
    _required("action", Text),
    _required("author", Text),
    Column("thread_id", Text),
    Column("message_id", Text),
    Column("quote", Text),
    Column("replaces", Text),  # the memory that a proposal would correct
    _required("created_at", Double),
    _required("updated_at", Double),
    Column("status", Text),  # "live", "proposed" or "deleted" on the newest version; else null
    _required("stored", Boolean),  # false until the LangGraph store has this change
    Column("origin", JSON),  # who said these words, where and when
    UniqueConstraint("owner", "id", "version"),
    Index("memories_by_status", "owner", "status", "seq"),
    Index("memories_by_change", "owner", "seq"),
    Index("memories_by_place", "owner", "status", "namespace", "seq"),
    Index("memories_by_key", "owner", "key"),
    Index("memories_by_gist", "owner", "gist"),
    Index("memories_by_message", "owner", "message_id"),
    Index("memories_by_thread", "owner", "thread_id"),
    Index("memories_unstored", "stored"),
    sqlite_autoincrement=True,
)

memory_vectors = Table(
    "memory_vectors",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    _required("version", Integer),
    _required("embedder", Text),
    _required("vector", LargeBinary),
)

# Messages that still have to be read for lasting facts, or for which that failed.
unlearned = Table(
    "unlearned",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("thread", "threads"),
    _required("message_id", Text),
    _required("said_at", Double),
    Column("problem", Text),
    UniqueConstraint("thread", "message_id"),
    sqlite_autoincrement=True,
)

lesson_steps = Table(
    "lesson_steps",
    metadata,
    _belongs_to("profile", "profiles", key=True),
    Column("lesson", Text, primary_key=True),
    Column("step", Integer, primary_key=True),
    _required("foresaw", Boolean),
    _required("done_at", Double),
    Column("prediction", Text),
)

page_state = Table(
    "page_state",
    metadata,
    Column("owner", Integer, primary_key=True, autoincrement=False),  # the profile, or 0 for none
    Column("name", Text, primary_key=True),
    Column("profile", Integer, ForeignKey("profiles.id", ondelete="CASCADE")),
    _required("value", JSON),
)

# Every version of every item in the store of a graph of your own.
store_writes = Table(
    "store_writes",
    metadata,
    Column("seq", Integer, primary_key=True),
    _required("namespace", Text),
    _required("key", Text),
    Column("value", JSON(none_as_null=True)),  # null for a deletion
    Column("vectors", LargeBinary),  # on the newest version, if the store has an index
    _required("is_newest", Boolean),
    Column("profile", Integer, ForeignKey("profiles.id", ondelete="SET NULL")),
    Column("thread_id", Text),  # null if it was not written by a run
    Column("node", Text),
    _required("written_at", Double),
    Index("writes_by_item", "namespace", "key", "seq"),
    Index("writes_by_age", "is_newest", "seq"),
    Index("writes_by_user", "profile", "is_newest"),
    sqlite_autoincrement=True,
)

# That graph's model calls and uses of the store, for the inspector.
calls = Table(
    "calls",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("thread", "threads"),
    _required("checkpoint", Text),  # the one that its node started from
    _required("content", JSON),
    Index("calls_by_checkpoint", "thread", "checkpoint"),
)

# The messages and options of those calls, by hash. Most recur in each later call.
call_parts = Table(
    "call_parts",
    metadata,
    _belongs_to("thread", "threads", key=True),
    Column("hash", Text, primary_key=True),
    _required("content", JSON),
)

HELD = "held at "  # then the checkpoint at whose approval the message waits
# Messages that have been sent, until a checkpoint holds them.
outbox = Table(
    "outbox",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("thread", "threads"),
    _required("message_id", Text),
    _required("sender", Text),  # the presence lock of the process that is to answer it, or HELD
    _required("content", JSON),
    Index("outbox_by_thread", "thread"),
)

# A row stands for a deletion whose words may still be in the file.
scrubs = Table(
    "scrubs", metadata, Column("id", Integer, primary_key=True), sqlite_autoincrement=True
)

# Hashes of erased users' labels. None is given out again, so no old handle reaches a new user.
retired_labels = Table(
    "retired_labels", metadata, Column("digest", Text, primary_key=True), sqlite_with_rowid=False
)

classes = Table(
    "classes",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("tenant", "tenants"),
    _required("name", Text),
    _required("code", Text),
    _required("opened_at", Double),  # only the class that was opened last can sign in
)

students = Table(
    "students",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("tenant", "tenants"),
    _required("lookup", Text),
    _required("name", Text),
    _required("passcode", Text),  # its Argon2 hash
    _required("seen_at", Double),
    UniqueConstraint("tenant", "lookup"),
    sqlite_autoincrement=True,
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),  # of the token in the browser's cookie
    Column("student", Integer, ForeignKey("students.id", ondelete="CASCADE")),  # null: the teacher
    _required("expires_at", Double),
    Column("ended", Text),  # why, once it has
    Column("seal", Text),  # of the teacher's: a hash of this row and the secret that it was for
    sqlite_with_rowid=False,
)
