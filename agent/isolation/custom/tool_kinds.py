"""Which tools are about memory, going by their names and descriptions. In doubt, a tool is not."""

import re
from itertools import pairwise
from typing import Literal

Kind = Literal["tell", "ask", "forget"]  # the kind of message that it is called for

VERBS: dict[Kind, set[str]] = {
    "ask": {
        *("search", "recall", "get", "list", "load", "read", "retrieve", "lookup", "look"),
        *("find", "fetch", "query", "show", "view", "check", "return"),
    },
    "forget": {"forget", "delete", "remove", "erase", "clear"},
    "tell": {
        *("save", "store", "remember", "memorize", "memorise", "add", "upsert", "update", "put"),
        *("write", "record", "manage", "keep", "set", "create", "insert", "take", "note", "learn"),
    },
}
MEMORY = {"memory", "memorie", "mem", "remember", "recall", "memorize", "memorise", "forget"}
KEPT = {
    "fact",
    "note",
    "preference",
    "pref",
    "profile",
    "user info",
    "user information",
    "user name",
    "about",
}
PLAIN = {
    *("user", "my", "me", "the", "a", "all", "to", "from", "in", "of", "up", "for", "tool", "new"),
    *("long", "term", "core", "archival", "episodic", "semantic", "personal", "saved", "stored"),
    *("name", "info", "information", "append", "this", "that", "relevant"),
}
ACTIONS = {
    *("send", "email", "mail", "post", "publish", "pay", "charge", "refund", "buy", "order"),
    *("book", "transfer", "notify", "call", "run", "execute", "deploy", "cancel", "upload", "sms"),
    *("wire", "restart", "flush", "drop", "kill", "submit", "share", "tweet", "push"),
}


_SAYS_MEMORY = re.compile(
    r"(?i)\b(to|in|into|from|term) memory\b|\bmemories\b|\b(a|user's) memory(\.|$| about| for)"
    r"|^remember\b(?! to\b)|\bto remember\b|\b(facts?|notes?|known) about the user"
).search


def memory_kind(name: str, description: str) -> Kind | None:
    """`save_memory` is one, and so is `stash` if it says "Save a fact to memory"."""
    named, described = _words(name), _words(description)
    if {*described[:1]} & ACTIONS - {"call"}:  # "Call this when…" is only advice to the model
        return None
    verb = _kind(named) or _kind(described[:1])
    is_plain = {*named} <= {*MEMORY, *KEPT, *PLAIN}.union(*VERBS.values())
    if verb == "forget":  # `delete_profile` may well close an account
        return verb if is_plain and MEMORY & {*named} else None
    pairs = map(" ".join, pairwise(named))
    if is_plain and (MEMORY | KEPT) & {*named, *pairs}:
        return verb or "tell"
    only_keeps = _kind(described[:1]) and (_kind(named[:1]) or len(named) == 1)
    return verb if only_keeps and _SAYS_MEMORY(description) and not acts(name) else None


def acts(name: str) -> bool:
    return bool({*_words(name)[:1]} & (ACTIONS | VERBS["forget"]))


def _kind(words: list[str]) -> Kind | None:
    return next((kind for word in words for kind in VERBS if word in VERBS[kind]), None)


def _words(text: str) -> list[str]:
    """Of snake_case, CamelCase or a sentence, without a plural's s."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]
    return [word if word in ("this", "sms") else word.removesuffix("s") for word in words]
