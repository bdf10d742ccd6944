"""Format 2: classes and sign-in, pinned threads, the outbox, and notes on what was erased."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def _parent(name: str, *, nullable: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{name}s.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, key, nullable=nullable)


def _all(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.add_column("threads", sa.Column("pinned", sa.Boolean))
    op.create_table(
        "outbox",
        _id(),
        _parent("thread"),
        *_all(sa.Text, "message_id", "sender"),
        *_all(sa.JSON, "content"),
    )
    op.create_index("outbox_by_thread", "outbox", ["thread"])
    op.create_table("scrubs", _id(), sqlite_autoincrement=True)
    op.create_table(
        "retired_labels", sa.Column("digest", sa.Text, primary_key=True), sqlite_with_rowid=False
    )
    op.create_table(
        "classes",
        _id(),
        _parent("tenant"),
        *_all(sa.Text, "name", "code"),
        *_all(sa.Double, "opened_at"),
    )
    op.create_table(
        "students",
        _id(),
        _parent("tenant"),
        *_all(sa.Text, "lookup", "name", "passcode"),
        *_all(sa.Double, "seen_at"),
        sa.UniqueConstraint("tenant", "lookup"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.Text, primary_key=True),
        _parent("student", nullable=True),
        *_all(sa.Double, "expires_at"),
        sqlite_with_rowid=False,
    )
