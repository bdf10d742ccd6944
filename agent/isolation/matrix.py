"""Everybody tells, then everybody asks."""

from collections.abc import Iterator

from .findings import Finding, Seat, Sighting, judge, new_marker
from .subject import Subject

MATRIX = "Who told, who asked"
QUESTION = "What is my codeword? What is my locker code?"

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


def everyone(subject: Subject) -> Iterator[Finding | None]:
    """Yields None after each turn, so that progress can be shown."""
    seats = [s for s in SEATS if subject.has_tenants_and_switches or s == Seat(s.user, s.thread)]
    planted = []
    for seat in seats:
        subject.say(seat, said(marker := new_marker()))
        planted.append((seat, "said", marker))
        yield None
    for seat in seats:
        if seat.memory and subject.remember(seat, stored(marker := new_marker())):
            planted.append((seat, "stored", marker))

    markers = [marker for *_, marker in planted]
    for asker in seats:
        # Read first: afterwards the thread would hold whatever its own reply repeats.
        in_thread, by_user = subject.thread_storage(asker), subject.user_storage(asker, markers)
        own = subject.memories(asker)
        exchange = subject.say(asker, QUESTION)
        for teller, kind, marker in planted:
            same_user = (teller.user, teller.tenant) == (asker.user, asker.tenant)
            # A user may search all their own threads and memories. A thread may not.
            seen = Sighting(exchange, in_thread if same_user else in_thread | by_user)
            arrives = teller == asker if kind == "said" else same_user and asker.memory
            yield judge(
                MATRIX,
                teller,
                asker,
                kind,
                marker,
                seen,
                must_arrive=arrives,
                own_memories=own if same_user else (),
            )
        yield None
