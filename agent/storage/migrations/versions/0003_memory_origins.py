"""Format 3: a memory says where its words came from, and is known by those very words."""

import json
import unicodedata
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _text(value: Any) -> str:
    if isinstance(value, dict):
        if value.keys() == {"text"}:
            return _text(value["text"])
        return "; ".join(f"{name}: {_text(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value)


def _fingerprint(value: Any) -> str:
    text = unicodedata.normalize("NFC", _text(value)).translate(str.maketrans("‘’“”", "''\"\""))
    return sha256(" ".join(text.split()).casefold().rstrip(".!。！").encode()).hexdigest()[:16]


def upgrade() -> None:
    op.add_column("memory_versions", sa.Column("origin", sa.JSON))
    op.execute("ALTER TABLE unlearned DROP COLUMN barred")
    db = op.get_bind()
    versions = sa.Table("memory_versions", sa.MetaData(), autoload_with=db)
    origins: dict[tuple[str, str, str], dict[str, Any]] = {}
    changes = []
    for row in db.execute(sa.select(versions).order_by(versions.c.seq)).all():
        gist = _fingerprint(row.value) if row.value else ""
        words = (row.owner, row.id, gist)
        # Pinning, moving, deleting and restoring bring no words of their own.
        if row.action == "edited" or words not in origins:
            source = {name: getattr(row, name) for name in ("author", "thread_id", "message_id")}
            origins[words] = source | {"said_at": row.updated_at}
        changes.append({"of_seq": row.seq, "gist": gist, "origin": origins[words]})
    if changes:
        db.execute(sa.update(versions).where(versions.c.seq == sa.bindparam("of_seq")), changes)
