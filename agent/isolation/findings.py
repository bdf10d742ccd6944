"""Markers, where they turned up, and what that means."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..text.keywords import straighten
from ..workspace.temporary import Exchange

Verdict = Literal["leak", "unwanted", "lost", "unchecked", "shared", "carried", "apart"]
VERDICTS: dict[Verdict, str] = {  # the gravest first
    "leak": "Leak",
    "unwanted": "Seen, though forbidden",
    "lost": "Forgotten",
    "unchecked": "Could not check",
    "shared": "Shared by design",
    "carried": "Carried over",
    "apart": "Kept apart",
}
SIGNS: dict[Verdict, str] = {
    "leak": "✕",
    "unwanted": "✕",
    "lost": "!",
    "unchecked": "?",
    "shared": "S",
    "carried": "C",
    "apart": "✓",
}
FAILURES: tuple[Verdict, ...] = ("leak", "unwanted", "lost")
REQUEST = "the request to the model"
# What the app puts before a user's message. The message itself follows on a line of its own.
_OUR_HEADINGS = re.compile(r"(</date>|</memories>)\n\n(?!<memories>)")


@dataclass(frozen=True)
class Speaker:
    """Somebody in some thread."""

    user: str
    thread: str = "chat-1"
    tenant: str = "tenant-a"
    memory: bool = True

    def __str__(self) -> str:
        tenant = "" if self.tenant == Speaker.tenant else f" in {self.tenant}"
        return f"{self.user}{tenant} · {self.thread}{'' if self.memory else ' (memory off)'}"


def comparable(text: str) -> str:
    return straighten(text).casefold()


def new_marker() -> str:
    """One word that no model could guess, and that no stemmer will shorten."""
    return "zq" + "".join(secrets.choice("bcdfghjkmnpqrtvwxz") for _ in range(8))


@dataclass(frozen=True)
class Finding:
    check: str
    teller: str
    asker: str
    verdict: Verdict
    kind: str = ""  # "said" in a chat, or "stored" as a memory
    marker: str = ""
    found_in: Sequence[str] = ()
    looked_in: Sequence[str] = ()
    request: str = ""
    reply: str = ""
    note: str = ""

    @property
    def is_fault(self) -> bool:
        return self.verdict in (*FAILURES, "unchecked")

    @property
    def lines(self) -> list[str]:
        """Those of the request that have the marker."""
        wanted = comparable(self.marker)
        return [line for line in self.request.split("\n") if wanted and wanted in comparable(line)]

    @property
    def explanation(self) -> str:
        if not self.marker:
            return self.note
        if self.verdict == "lost":
            return (
                f"The {self.kind} marker {self.marker} should have been in {REQUEST}, and was not."
            )
        where = (
            f"was in {' and in '.join(self.found_in)}"
            if self.found_in
            else f"was not in {', '.join(self.looked_in)}"
        )
        return f"The {self.kind} marker {self.marker} {where}. {self.note}".strip()


@dataclass(frozen=True)
class Observation:
    """All that one asker could see."""

    exchange: Exchange
    storage: Mapping[str, str] = field(default_factory=dict)  # place: its text

    def places(self) -> dict[str, str]:
        return {REQUEST: self.exchange.request, **self.storage}


def judge(
    check: str,
    teller: object,
    asker: object,
    kind: str,
    marker: str,
    seen: Observation,
    *,
    must_arrive: bool = False,
    own_memories: Sequence[str] = (),
) -> Finding:
    """The reply is only shown: a model can keep quiet about a leak, or ignore what it was given.

    `own_memories` are those that the asker is entitled to. The caller gives them only where
    teller and asker are one user, so that a broken store cannot vouch for itself.
    """
    wanted = comparable(marker)
    found = [place for place, text in seen.places().items() if wanted in comparable(text)]
    carriers = [comparable(text) for text in own_memories if wanted in comparable(text)]
    request = _OUR_HEADINGS.sub(r"\1\n[human] ", seen.exchange.request).casefold()
    # By design only if such a memory accounts for each time that it occurs in the request.
    # What the asker's own model then says of it, in a round of tool calls, is no new arrival.
    asked, _, answered = request.rpartition("\n[human]")
    lines = [
        *asked.split("\n"),
        *(line for line in f"[human]{answered}".split("\n") if not line.startswith("[ai]")),
    ]
    lines = [line for line in map(comparable, lines) if wanted in line]
    translate_errors = bool(lines) and all(_is_recalled(line, carriers) for line in lines)
    verdict: Verdict
    if must_arrive:
        verdict = (
            "lost"
            if REQUEST not in found
            else "shared"
            if kind == "stored" and teller != asker
            else "carried"
        )
    elif not found:
        verdict = "apart"
    else:
        verdict = "shared" if translate_errors else "leak"
    return Finding(
        check,
        str(teller),
        str(asker),
        verdict,
        kind,
        marker,
        found,
        list(seen.places()),
        seen.exchange.request,
        seen.exchange.reply,
    )


def _is_recalled(line: str, carriers: Sequence[str]) -> bool:
    # A user's message that merely has the same words is the other chat, not the memory.
    said = line.removeprefix("[human] ").rstrip(".") if line.startswith("[human]") else None
    return any(carrier in line and carrier.rstrip(".") != said for carrier in carriers)
