"""Format 4: pages keep their state, and a sign-in says why it ended."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "page_state",
        sa.Column("owner", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("profile", sa.Integer, sa.ForeignKey("profiles.id", ondelete="CASCADE")),
        sa.Column("value", sa.JSON, nullable=False),
    )
    marked = sa.text("(pinned OR approval IS NOT NULL)")
    op.create_index(
        "threads_marked",
        "threads",
        ["profile", "updated_at"],
        sqlite_where=marked,
        postgresql_where=marked,
    )
    op.add_column("sign_ins", sa.Column("ended", sa.Text))
    op.add_column("sign_ins", sa.Column("seal", sa.Text))
    op.execute("DELETE FROM sign_ins WHERE student IS NULL")
    op.execute(
        "UPDATE sign_ins SET ended = 'class' WHERE student IN (SELECT id FROM students "
        "WHERE tenant <> (SELECT tenant FROM classes ORDER BY opened_at DESC LIMIT 1))"
    )
