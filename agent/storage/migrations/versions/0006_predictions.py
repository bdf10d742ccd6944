"""Format 6: what each student predicted, and which question each result of a lesson answers."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

# These lessons got new questions. Their stored results answer the old ones.
REWRITTEN = (
    "reducers checkpointers thread-isolation tools streaming store search-by-meaning summaries "
    "approvals time-travel resuming finding-a-leak"
)


def upgrade() -> None:
    op.add_column("lesson_steps", sa.Column("prediction", sa.Text))
    state = sa.table(
        "page_state", sa.column("owner"), sa.column("name"), sa.column("value", sa.JSON)
    )
    db = op.get_bind()
    for row in db.execute(sa.select(state).where(state.c.name.like("lesson %"))).all():
        if row.name.split()[1] in REWRITTEN.split():
            old = row.value["results"]
            results = [r | {"question": f"Step {n}"} for n, r in enumerate(old, 1)]
            this = state.c.owner == row.owner, state.c.name == row.name
            db.execute(sa.update(state).where(*this).values(value={"results": results}))
