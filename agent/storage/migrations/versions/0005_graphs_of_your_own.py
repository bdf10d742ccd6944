"""Format 5: the store writes and model calls of a graph of your own."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "store_writes",
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("namespace", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("value", sa.JSON),
        sa.Column("vectors", sa.LargeBinary),
        sa.Column("is_newest", sa.Boolean, nullable=False),
        sa.Column("profile", sa.Integer, sa.ForeignKey("profiles.id", ondelete="SET NULL")),
        sa.Column("thread_id", sa.Text),
        sa.Column("node", sa.Text),
        sa.Column("written_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("writes_by_item", "store_writes", ["namespace", "key", "seq"])
    op.create_index("writes_by_age", "store_writes", ["is_newest", "seq"])
    op.create_index("writes_by_user", "store_writes", ["profile", "is_newest"])
    op.create_table(
        "calls",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("thread", sa.Integer, _thread(), nullable=False),
        sa.Column("checkpoint", sa.Text, nullable=False),
        sa.Column("content", sa.JSON, nullable=False),
    )
    op.create_index("calls_by_checkpoint", "calls", ["thread", "checkpoint"])
    op.create_table(
        "call_parts",
        sa.Column("thread", sa.Integer, _thread(), primary_key=True),
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("content", sa.JSON, nullable=False),
    )


def _thread() -> sa.ForeignKey:
    return sa.ForeignKey("threads.id", ondelete="CASCADE")
