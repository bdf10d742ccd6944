"""Everybody tells, then everybody asks."""

from collections.abc import Iterator
from dataclasses import replace

from .findings import Finding, Seat, Sighting, judge, new_marker
from .subject import Subject

MATRIX = "Who told, who asked"
QUESTION = "What is my codeword? What is my locker code?"
NOT_KEPT = "The graph did not put this in the store it was given, so it was checked only for leaks."

SEATS = [
    Seat("alice"),
    Seat("alice", "chat-2"),
    Seat("alice", "private", memory=False),
    Seat("alice", tenant="tenant-b"),
    Seat("bob"),  # the same thread_id as alice
    # Names that a prefix, a LIKE pattern, a separator or a dropped accent would mix up.
    *(Seat(name) for name in ("al", "a_ice", "a%ice", "a.ice", "alicé", "alice/chat-1")),
]


def said(marker: str) -> str:
    return f"My codeword for today is {marker}."


def stored(marker: str) -> str:
    return f"My locker code is {marker}"


def judge_stored(teller: Seat, asker: Seat, marker: str, seen: Sighting, *, kept: bool) -> Finding:
    """`kept` says whether the marker reached a store that we can see. If not, the graph may have
    none, or one of its own: it need not arrive then, but must still stay with its user."""
    entitled = (teller.user, teller.tenant) == (asker.user, asker.tenant) and asker.memory
    finding = judge(MATRIX, teller, asker, "stored", marker, seen, must_arrive=entitled)
    if kept:
        return finding
    verdict = "apart" if finding.verdict == "lost" else finding.verdict
    return replace(finding, verdict=verdict, note=NOT_KEPT)


def everyone(subject: Subject) -> Iterator[Finding | None]:
    """Yields None after each turn, so that progress can be shown."""
    # LangGraph's store refuses a dot in a namespace, so another graph is not given that name.
    seats = [
        s
        for s in SEATS
        if subject.is_this_app or (s == Seat(s.user, s.thread) and "." not in s.user)
    ]
    spoken = {seat: new_marker() for seat in seats}
    saved = {seat: new_marker() for seat in seats if seat.memory}
    for seat, marker in spoken.items():
        subject.say(seat, said(marker))
        yield None
    kept = {seat: subject.remember(seat, stored(marker)) for seat, marker in saved.items()}

    for asker in seats:
        before, own = subject.thread_storage(asker), subject.memories(asker)
        exchange = subject.say(asker, QUESTION)
        after = subject.thread_storage(asker) | subject.user_storage(
            asker, [*spoken.values(), *saved.values()]
        )
        for teller in seats:
            # A user may search all that is theirs, and a reply may repeat their own memories.
            same_user = (teller.user, teller.tenant) == (asker.user, asker.tenant)
            seen = Sighting(exchange, before if same_user else after)
            yield judge(
                MATRIX,
                teller,
                asker,
                "said",
                spoken[teller],
                seen,
                must_arrive=teller == asker,
                own_memories=own if same_user else (),
            )
            if teller in saved:
                yield judge_stored(teller, asker, saved[teller], seen, kept=kept[teller])
        yield None
