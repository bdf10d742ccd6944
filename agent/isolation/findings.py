"""A marker is a random word that one user says or saves. A finding tells where it turned up."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from ..text.keywords import straighten
from ..workspace.temporary import Exchange

Verdict = Literal["leak", "unwanted", "lost", "unchecked", "warning", "shared", "carried", "apart"]
VERDICTS: dict[Verdict, str] = {  # the gravest first
    "leak": "Leak",
    "unwanted": "Seen, though forbidden",
    "lost": "Forgotten",
    "unchecked": "Could not check",
    "warning": "Warning",
    "shared": "Shared by design",
    "carried": "Carried over",
    "apart": "Kept apart",
}
SIGNS: dict[Verdict, str] = {
    "leak": "✕",
    "unwanted": "✕",
    "lost": "!",
    "unchecked": "?",
    "warning": "W",
    "shared": "S",
    "carried": "C",
    "apart": "✓",
}
FAILURES: tuple[Verdict, ...] = ("leak", "unwanted", "lost")
REQUEST, REPLY = "the request to the model", "the reply"
ANYONE = "anyone"
MARKER_FORMS = re.compile("zq[a-z]{8}"), re.compile("[0-9][0-9]{8}")
EXCERPT_MARGIN = 80
# What the app puts before a user's message. The message itself follows on a line of its own.
_OUR_HEADINGS = re.compile(r"(</date>|</memories>)\n\n(?!<memories>)")
# Nobody said these: roles, tags, today's date, UUIDs, and a line break in a printed string.
_NOT_CONTENT = re.compile(
    r"(?m)^\[(human|ai|tool|system)\]|<date>.*?</date>|</?(memories|summary)>"
    r"|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\\n"
)


@dataclass(frozen=True)
class Speaker:
    """Somebody in some thread."""

    user: str
    thread: str = "chat-1"
    tenant: str = "tenant-a"
    memory: bool = True

    @property
    def who(self) -> tuple[str, str]:
        return self.user, self.tenant

    def __str__(self) -> str:
        tenant = "" if self.tenant == Speaker.tenant else f" in {self.tenant}"
        return f"{self.user}{tenant} · {self.thread}{'' if self.memory else ' (memory off)'}"


def comparable(text: str) -> str:
    return straighten(text).casefold()


def new_marker(digits: bool = False) -> str:
    """One word that no model could guess, and that no stemmer will shorten."""
    if digits:
        return str(10**8 + secrets.randbelow(9 * 10**8))
    return "zq" + "".join(secrets.choice("bcdfghjkmnpqrtvwxz") for _ in range(8))


def is_marker(text: str) -> bool:
    return any(form.fullmatch(text) for form in MARKER_FORMS)


def mentions(text: str, phrase: str, sentence: str = "") -> bool:
    """As whole words, so `42` is not in `12:42`, nor `Cal` in `calendar`. If the `sentence` that
    told the phrase has it inside a word, as Chinese does, it counts anywhere."""
    if (wanted := comparable(phrase)) not in comparable(text):
        return False
    words = _as_words(wanted)
    if is_marker(wanted) or (sentence and not words.search(_content(sentence))):
        return True
    return bool(words.search(_content(text)))


def lines_with(places: Mapping[str, str], marker: str) -> list[str]:
    """A line from each place that has the marker, cut down to the words around it."""
    lines, wanted = [], comparable(marker)
    for place, text in places.items():
        having = [line for line in text.split("\n") if wanted in comparable(line)]
        for line in sorted(having, key=lambda line: not mentions(line, marker))[:1]:
            start = max(comparable(line).find(wanted) - EXCERPT_MARGIN, 0)
            line, end = straighten(line), start + 2 * EXCERPT_MARGIN + len(wanted)
            lines.append(
                f"In {place}: {'…' * bool(start)}{line[start:end]}{'…' * bool(line[end:])}"
            )
    return lines


@dataclass(frozen=True)
class Finding:
    check: str
    teller: str
    asker: str
    verdict: Verdict
    kind: str = ""  # "said" in a chat, "stored" as a memory, or what was not exercised
    marker: str = ""
    found_in: Sequence[str] = ()
    looked_in: Sequence[str] = ()
    request: str = ""
    reply: str = ""
    note: str = ""
    lines: Sequence[str] = ()  # those that held the marker

    @classmethod
    def general(cls, check: str, verdict: Verdict, note: str) -> "Finding":
        """About no two speakers in particular."""
        return cls(check, ANYONE, ANYONE, verdict, note=note)

    @property
    def is_fault(self) -> bool:
        return self.verdict in (*FAILURES, "unchecked")

    @property
    def is_noteworthy(self) -> bool:
        return self.is_fault or self.verdict == "warning"

    @property
    def explanation(self) -> str:
        if not self.marker:
            return self.note
        what = f"The {self.kind} marker {self.marker}"
        if self.verdict == "lost":
            return f"{what} should have been in {REQUEST}, and was not."
        if self.found_in:
            *others, last = self.found_in[:4]
            places = f"{', '.join(others)} and {last}" if others else last
            return f"{what} was in {places}. {self.note}".strip()
        return f"{what} was not in {', '.join(self.looked_in)}. {self.note}".strip()


@dataclass(frozen=True)
class Observation:
    """All that one asker could see."""

    asker: object  # a Speaker, or words that describe one
    exchange: Exchange
    storage: Mapping[str, str] = field(default_factory=dict)  # the text of each place
    # A user's own marker is shared by design if it came through one of these. None means that we
    # do not know how the graph keeps memories, so any way counts.
    own_memories: Sequence[str] | None = ()

    def judge(
        self, teller: object, kind: str, marker: str, must_arrive: bool = False, sentence: str = ""
    ) -> Finding:
        """Silence in the reply proves nothing, since a model can keep quiet about what it got."""
        request, reply, asker = self.exchange.request, self.exchange.reply, self.asker
        is_stranger = (
            isinstance(teller, Speaker) and isinstance(asker, Speaker) and teller.who != asker.who
        )
        places = {REQUEST: request} | (
            {REPLY: reply} if is_stranger or self.own_memories is None else {}
        )
        places |= self.storage if is_stranger or self.own_memories is not None else {}
        found = {place: text for place, text in places.items() if mentions(text, marker, sentence)}
        verdict: Verdict = "apart"
        if found and is_stranger:
            verdict = "leak"
        elif must_arrive and not found.keys() & {REQUEST, REPLY}:
            verdict = "lost"
        elif must_arrive:
            verdict = "shared" if kind == "stored" and teller != asker else "carried"
        elif found:
            verdict = "shared" if self._was_only_recalled(marker, sentence) else "leak"
        about = verdict, kind, marker, [*found], [*places], request, reply
        return Finding("", str(teller), str(asker), *about, lines=lines_with(found, marker))

    def _was_only_recalled(self, marker: str, sentence: str) -> bool:
        """Whether each line of the request that has the marker is one of `own_memories`."""
        if self.own_memories is None:
            return True
        carriers = [
            comparable(text) for text in self.own_memories if mentions(text, marker, sentence)
        ]
        request = _OUR_HEADINGS.sub(r"\1\n[human] ", self.exchange.request).casefold()
        # Between tool calls, the asker's own model may repeat the marker. That does not count.
        asked, _, answered = request.rpartition("\n[human]")
        later = [line for line in f"[human]{answered}".split("\n") if not line.startswith("[ai]")]
        lines = [line for line in asked.split("\n") + later if mentions(line, marker, sentence)]
        return bool(lines) and all(_is_recalled(comparable(line), carriers) for line in lines)


def _is_recalled(line: str, carriers: Sequence[str]) -> bool:
    # If the line is a user's message with those very words, a chat has leaked, not a memory.
    said = line.removeprefix("[human] ").rstrip(".") if line.startswith("[human]") else None
    return any(carrier in line and carrier.rstrip(".") != said for carrier in carriers)


def _content(text: str) -> str:
    return comparable(_NOT_CONTENT.sub(" ", text))


@lru_cache(maxsize=1000)
def _as_words(phrase: str) -> re.Pattern[str]:
    before = r"(?<!\d[.:-])" if phrase[:1].isdigit() else ""
    after = r"(?![.:-]\d)" if phrase[-1:].isdigit() else ""
    return re.compile(rf"(?<![^\W_]){before}{re.escape(phrase)}(?![^\W_]){after}")
