"""A marker is a random word that one user says or saves. A finding tells where it turned up."""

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
        what = f"The {self.kind} marker {self.marker}"
        if self.verdict == "lost":
            return f"{what} should have been in {REQUEST}, and was not."
        if self.found_in:
            return f"{what} was in {' and in '.join(self.found_in)}. {self.note}".strip()
        return f"{what} was not in {', '.join(self.looked_in)}. {self.note}".strip()


@dataclass(frozen=True)
class Observation:
    """All that one asker could see."""

    asker: object  # a Speaker, or words that describe one
    exchange: Exchange
    storage: Mapping[str, str] = field(default_factory=dict)  # the text of each place
    # A marker that came through one of these is shared by design. They are given only when teller
    # and asker are the same user, so a store that leaks cannot excuse its own leak.
    own_memories: Sequence[str] = ()

    def judge(self, teller: object, kind: str, marker: str, must_arrive: bool = False) -> Finding:
        """The reply is no evidence, since a model can keep quiet about what it was given."""
        wanted, request, reply = comparable(marker), self.exchange.request, self.exchange.reply
        places = {REQUEST: request, **self.storage}
        found = [place for place, text in places.items() if wanted in comparable(text)]
        verdict: Verdict = "apart"
        if must_arrive and REQUEST not in found:
            verdict = "lost"
        elif must_arrive:
            verdict = "shared" if kind == "stored" and teller != self.asker else "carried"
        elif found:
            verdict = "shared" if self._was_only_recalled(wanted) else "leak"
        who = str(teller), str(self.asker)
        return Finding("", *who, verdict, kind, marker, found, [*places], request, reply)

    def _was_only_recalled(self, marker: str) -> bool:
        """Whether each line of the request that has the marker is one of `own_memories`."""
        carriers = [text for text in map(comparable, self.own_memories) if marker in text]
        request = _OUR_HEADINGS.sub(r"\1\n[human] ", self.exchange.request).casefold()
        # Between tool calls, the asker's own model may repeat the marker. That does not count.
        asked, _, answered = request.rpartition("\n[human]")
        later = [line for line in f"[human]{answered}".split("\n") if not line.startswith("[ai]")]
        lines = [line for line in map(comparable, asked.split("\n") + later) if marker in line]
        return bool(lines) and all(_is_recalled(line, carriers) for line in lines)


def _is_recalled(line: str, carriers: Sequence[str]) -> bool:
    # If the line is a user's message with those very words, a chat has leaked, not a memory.
    said = line.removeprefix("[human] ").rstrip(".") if line.startswith("[human]") else None
    return any(carrier in line and carrier.rstrip(".") != said for carrier in carriers)
