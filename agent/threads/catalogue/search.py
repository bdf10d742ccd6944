"""Finds a user's threads by title, thread_id, or anything said in them."""

import re
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Integer, and_, column, func, select, table, text

from ...accounts.profiles import Profile
from ...storage.catalogue import Catalogue
from ...storage.schema import said, threads
from ...text.keywords import UNSPACED
from ...text.preview import preview
from .threads import VISIBLE, ThreadRecord, to_record

MAX_WORDS = 20


@dataclass(frozen=True)
class Match:
    thread: ThreadRecord
    excerpt: str  # empty if only the title or thread_id matched


def search_threads(catalogue: Catalogue, profile: Profile, query: str, limit: int) -> list[Match]:
    """Most recent first. Every word must occur, in one message or in the title."""
    words = query.replace("\0", " ").lower().split()[:MAX_WORDS]
    if not words:
        return []
    mine = (threads.c.profile == profile.id, VISIBLE)
    names = select(threads.c.id, threads.c.title, threads.c.thread_id).where(*mine)
    says = _in_the_index if catalogue.engine.dialect.name == "sqlite" else _by_pattern
    saying = select(said.c.thread, func.max(said.c.id)).join(threads).where(*mine, says(words))
    with catalogue.connect() as db:
        hits = {thread: line for thread, line in db.execute(saying.group_by(said.c.thread))}  # noqa: C416
        # Compared here, because SQL's lower() knows only English letters.
        found = [
            id_
            for id_, title, thread_id in db.execute(names.order_by(threads.c.updated_at.desc()))
            if id_ in hits or all(word in f"{title} {thread_id}".lower() for word in words)
        ][:limit]
        rows = {row.id: row for row in db.execute(select(threads).where(threads.c.id.in_(found)))}
        lines = select(said).where(said.c.id.in_([hits[id_] for id_ in found if id_ in hits]))
        excerpts = {line.thread: _around(line.text, words[0]) for line in db.execute(lines)}
    return [Match(to_record(rows[id_]), excerpts.get(id_, "")) for id_ in found if id_ in rows]


def _by_pattern(words: list[str]) -> ColumnElement[bool]:
    """On Postgres, whose own text index gives up on long messages. \\m is the start of a word."""
    starts = ["\\m" if re.match(rf"[^\W{UNSPACED}]", word) else "" for word in words]
    patterns = [start + re.escape(word) for start, word in zip(starts, words, strict=True)]
    return and_(*(said.c.text.op("~*")(pattern) for pattern in patterns))


def _in_the_index(words: list[str]) -> ColumnElement[bool]:
    condition: ColumnElement[bool] = said.c.id.is_not(None)
    # The index holds whole words, so it cannot find signs, or words of unspaced scripts.
    indexed = [w for w in words if re.search(r"[^\W_]", w) and not re.search(f"[{UNSPACED}]", w)]
    for word in set(words) - set(indexed):
        condition &= said.c.text.icontains(word, autoescape=True)
    if indexed:
        # Quoted, so that nothing typed is read as an operator.
        phrases = " ".join('"{}"*'.format(word.replace('"', '""')) for word in indexed)
        matches = select(column("rowid", Integer)).select_from(table("said_index"))
        condition &= said.c.id.in_(matches.where(text("said_index MATCH :q").bindparams(q=phrases)))
    return condition


def _around(message: str, word: str) -> str:
    start = max(message.lower().find(word) - 15, 0)
    return ("…" if start else "") + preview(message[start:])


def all_said(catalogue: Catalogue, record: ThreadRecord) -> list[str]:
    """The words of every branch, in the order said."""
    return catalogue.scalars(select(said.c.text).filter_by(thread=record.id).order_by(said.c.id))
