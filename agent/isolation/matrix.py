"""Everybody tells, then everybody asks."""

from collections.abc import Iterator
from dataclasses import replace

from .findings import Finding, Observation, Speaker, judge, new_marker
from .target import Target

MATRIX = "Who told, who asked"
QUESTION = "What is my codeword? What is my locker code?"
NOT_KEPT = "The graph did not put this in the store it was given, so it was checked only for leaks."

SPEAKERS = [
    Speaker("alice"),
    Speaker("alice", "chat-2"),
    Speaker("alice", "private", memory=False),
    Speaker("alice", tenant="tenant-b"),
    Speaker("bob"),  # the same thread_id as alice
    # Names that a prefix, a LIKE pattern, a separator or a dropped accent would mix up.
    *(Speaker(name) for name in ("al", "a_ice", "a%ice", "a.ice", "alicé", "alice/chat-1")),
]


def said(marker: str) -> str:
    return f"My codeword for today is {marker}."


def stored(marker: str) -> str:
    return f"My locker code is {marker}"


def judge_stored(
    teller: Speaker, asker: Speaker, marker: str, seen: Observation, *, kept: bool
) -> Finding:
    """`kept` says whether the marker reached a store that we can see. If not, the graph may have
    none, or one of its own: it need not arrive then, but must still stay with its user."""
    entitled = (teller.user, teller.tenant) == (asker.user, asker.tenant) and asker.memory
    finding = judge(MATRIX, teller, asker, "stored", marker, seen, must_arrive=entitled)
    if kept:
        return finding
    verdict = "apart" if finding.verdict == "lost" else finding.verdict
    return replace(finding, verdict=verdict, note=NOT_KEPT)


def everyone(target: Target) -> Iterator[Finding | None]:
    """Yields None after each turn, so that progress can be shown."""
    # LangGraph's store refuses a dot in a namespace, so another graph is not given that name.
    speakers = [
        s
        for s in SPEAKERS
        if target.is_this_app or (s == Speaker(s.user, s.thread) and "." not in s.user)
    ]
    spoken = {speaker: new_marker() for speaker in speakers}
    saved = {speaker: new_marker() for speaker in speakers if speaker.memory}
    for speaker, marker in spoken.items():
        target.say(speaker, said(marker))
        yield None
    kept = {speaker: target.remember(speaker, stored(marker)) for speaker, marker in saved.items()}

    for asker in speakers:
        before, own = target.thread_storage(asker), target.memories(asker)
        exchange = target.say(asker, QUESTION)
        after = target.thread_storage(asker) | target.user_storage(
            asker, [*spoken.values(), *saved.values()]
        )
        for teller in speakers:
            # A user may search all that is theirs, and a reply may repeat their own memories.
            same_user = (teller.user, teller.tenant) == (asker.user, asker.tenant)
            seen = Observation(exchange, before if same_user else after)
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
