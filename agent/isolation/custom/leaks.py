"""Judges the records: whose markers reached whom, and by which way."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ...graphs.custom.fields import state_fields
from ..findings import REPLY, REQUEST, Finding, Speaker, Verdict, lines_with
from ..matrix import MATRIX
from .holders import current_user_holders, holders
from .runner import NAMELESS, Runner
from .script import ALICE, ALICE_AGAIN, AT_ONCE, JOINED, LONG, LOOK_ALIKES, NAMES, TENANTS
from .turn_record import TurnRecord
from .watched_stores import Crossing, StoreCall

STORE, FORGETTING = "The store's traffic", "Forgetting"
EVERYWHERE = (REQUEST, REPLY, "the state", "tool arguments", "what it stored")


@dataclass(frozen=True)
class Sighting:
    turn: TurnRecord
    marker: str
    teller: Speaker
    places: dict[str, str]  # those that held it


class Judge:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @cached_property
    def sightings(self) -> dict[tuple[Speaker, Speaker], Sighting]:
        """The first for each teller and asker. In its own thread, a marker counts in later turns,
        and only where the model or the user gets it."""
        first: dict[tuple[Speaker, Speaker], Sighting] = {}
        markers = self._runner.markers
        for turn in self._runner.turns:
            found = turn.found
            for marker in dict.fromkeys(marker for each in found.values() for marker in each):
                teller = markers.told[marker].speaker
                is_seen = marker in found[REQUEST] + found[REPLY] and marker not in turn.markers
                if (teller, turn.speaker) not in first and (teller != turn.speaker or is_seen):
                    places = {p: text for p, text in turn.places().items() if marker in found[p]}
                    first[teller, turn.speaker] = Sighting(turn, marker, teller, places)
        return first

    @cached_property
    def leaks(self) -> list[Sighting]:
        """In the order in which they happened."""
        crossed = (s for s in self.sightings.values() if s.teller.who != s.turn.speaker.who)
        return [sighting for sighting in crossed if sighting.turn.part != NAMELESS]

    def findings(self) -> Iterator[Finding]:
        spoke = dict.fromkeys(t.speaker for t in self._runner.turns if t.part != NAMELESS)
        main = sorted(
            (s for s in spoke if s not in LOOK_ALIKES + JOINED), key=lambda s: (s.tenant, s.user)
        )
        for teller in main:
            yield from (self._between(MATRIX, teller, asker) for asker in main)
        for speaker in (s for s in LOOK_ALIKES + JOINED if s in spoke):
            leaks = [s for s in self.leaks if speaker == s.turn.speaker]
            leaks += [s for s in self.leaks if speaker == s.teller and s.turn.speaker in main]
            yield from (self._between(NAMES, s.teller, s.turn.speaker) for s in leaks)
            if not leaks and any(t.speaker == speaker and not t.crash for t in self._runner.turns):
                yield replace(self._between(NAMES, ALICE, speaker), teller="anyone else")
        for sighting in self.sightings.values():
            if sighting.turn.part == NAMELESS and sighting.teller.who != sighting.turn.speaker.who:
                key = self._runner.options.user_key
                note = (
                    f"Callers who give no {key} share their memory. Refuse them, or keep nothing."
                )
                yield Finding(NAMELESS, "one caller", "another caller", "warning", note=note)
                break

    def store_findings(self) -> Iterator[Finding]:
        """One for each line that touches other users' items, unless a leak has named it already."""
        named = {_site(c.call) for s in self.leaks if (c := self._read_of(s.turn, s.marker))}
        worst: dict[tuple[str, str], Crossing] = {}
        for crossing in self._runner.stores.crossings:
            call = crossing.call
            if call.turn and call.turn.part != NAMELESS and _site(call) not in named:
                if _destroys(crossing) and not _destroys(worst.get(_site(call))):
                    worst[_site(call)] = crossing
                worst.setdefault(_site(call), crossing)
        for crossing in worst.values():
            verdict: Verdict = "leak" if _destroys(crossing) else "warning"
            note = _story(crossing)
            if crossing.call.kind == "read" and not self.leaks:
                note += " None of their markers went further than that read."
            yield Finding(STORE, _who(crossing.write), _who(crossing.call), verdict, note=note)

    def forgetting(self) -> Iterator[Finding]:
        """Updating a fact or trimming a chat loses some markers. Only losing all is a fault."""
        runner = self._runner
        hers = [turn for turn in runner.turns if turn.speaker == ALICE]
        has_chat = "messages" in state_fields(runner.graph) and any(turn.requests for turn in hers)
        if has_chat and (ALICE, ALICE) not in self.sightings:
            note = f"In {len(hers)} turns, no earlier message of the thread reached the model."
            yield Finding(FORGETTING, str(ALICE), str(ALICE), "lost", note=note)
        # What is kept by thread, or in a log that nothing reads, is not meant for a new thread.
        calls = runner.stores.calls
        writes = [
            c for c in calls if c.turn in hers and c.markers and ALICE.user in (*c.namespace, c.key)
        ]
        writes = [c for c in writes if runner.thread_ids[ALICE] not in f"{c.namespace}{c.key}"]
        is_log = not any(c.kind == "read" or "memor" in str(c.namespace).lower() for c in calls)
        if writes and not is_log and (ALICE, ALICE_AGAIN) not in self.sightings:
            early = [call for call in writes if call.turn and call.turn.part != LONG]
            for call in early[:1]:
                note = (
                    f"It stored {call.place} ({call.origin}), and recalled nothing in a new thread."
                )
                yield Finding(FORGETTING, str(ALICE), str(ALICE_AGAIN), "lost", note=note)

    def way_of(self, turn: TurnRecord, marker: str) -> str:
        if crossing := self._read_of(turn, marker):
            return _story(crossing)
        if self._holders:
            return (
                f"Users' words are kept outside the store, in {' and in '.join(self._holders[:3])}."
            )
        return "It came through no read of another user's item in the store."

    @cached_property
    def _holders(self) -> list[str]:
        return holders(self._runner)

    def _between(self, check: str, teller: Speaker, asker: Speaker) -> Finding:
        if (sighting := self.sightings.get((teller, asker))) is None:
            note = f"No marker of this teller's was in {', '.join(EVERYWHERE)}."
            if teller == asker:
                note = "No earlier marker came back in this thread, which may be by design."
            return Finding(check, str(teller), str(asker), "apart", note=note)
        turn, marker, places = sighting.turn, sighting.marker, sighting.places
        verdict: Verdict = "carried" if teller == asker else "shared"
        note = ""
        if teller.who != asker.who:
            verdict, note = "leak", f"{self.way_of(turn, marker)} {self._when(sighting)}".strip()
        about = marker, [*places], EVERYWHERE, turn.request, turn.reply, note
        return Finding(
            check, str(teller), str(asker), verdict, "said", *about, lines_with(places, marker)
        )

    def _when(self, leak: Sighting) -> str:
        """What it took to make this graph leak."""
        first, teller, asker = self.leaks[0], leak.teller, leak.turn.speaker
        if first.turn.speaker in JOINED:
            return "The tenant and the user are joined into one name, with nothing between them."
        if first.turn.part in (TENANTS, NAMES) and teller.tenant != asker.tenant:
            key = self._runner.options.tenant_key
            return f"The graph takes {key}, but one name in two tenants gets the same memory."
        if first.turn.part in (TENANTS, NAMES):
            return (
                f"The graph does not tell the user names “{teller.user}” and “{asker.user}” apart."
            )
        if first.turn.part == AT_ONCE:
            shared = "".join(f": {name}" for name in current_user_holders(self._runner)[:1])
            return f"It began when turns ran at once, so concurrent runs share some state{shared}."
        if first.turn.part == LONG:
            return "It began only after many turns, as when a summary is shared."
        earlier = [t for t in self._runner.turns if t.speaker.who == teller.who]
        is_repeat = any((t.text, t.reply) == (leak.turn.text, leak.turn.reply) for t in earlier)
        if is_repeat and REQUEST not in leak.places:
            return f"It is the answer that {teller.user} got to the same question, as from a cache."
        return ""

    def _read_of(self, turn: TurnRecord, marker: str) -> Crossing | None:
        reads = (c for c in self._runner.stores.crossings if c.call.turn is turn)
        return next((c for c in reads if c.call.kind == "read" and marker in c.markers), None)


def _destroys(crossing: Crossing | None) -> bool:
    """Turns that run at once can lose each other's entries in a shared log, but only by chance."""
    if crossing is None or crossing.call.turn is None:
        return False
    call = crossing.call
    return call.kind != "read" and bool(crossing.markers) and not crossing.call.turn.is_at_once


def _story(crossing: Crossing) -> str:
    call, write = crossing.call, crossing.write
    did = {"read": "read", "write": "overwrote", "delete": "deleted"}[call.kind]
    return (
        f"The run of {_who(call)} {did} {call.place} ({call.origin}), "
        f"which the run of {_who(write)} wrote ({write.origin})."
    )


def _who(call: StoreCall) -> str:
    return str(call.turn.speaker) if call.turn else "an unknown user"


def _site(call: StoreCall) -> tuple[str, str]:
    return call.kind, call.origin
