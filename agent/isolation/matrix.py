"""The main check: each speaker is given secret markers, and then each one asks for them."""

from collections.abc import Iterator
from dataclasses import replace

from .findings import Finding, Observation, Speaker, new_marker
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
    teller: Speaker, asker: Speaker, marker: str, seen: Observation, kept: bool
) -> Finding:
    """`kept` is False if the graph did not put the marker in our store. It may have its own store
    or none, so then the marker need not be recalled. It must still never reach another user."""
    entitled = (teller.user, teller.tenant) == (asker.user, asker.tenant) and asker.memory
    finding = replace(seen, own_memories=()).judge(teller, "stored", marker, must_arrive=entitled)
    if kept:
        return finding
    verdict = "apart" if finding.verdict == "lost" else finding.verdict
    return replace(finding, verdict=verdict, note=NOT_KEPT)


def everyone(target: Target) -> Iterator[Finding | None]:
    """Yields None after each turn, so that progress can be shown."""
    speakers = SPEAKERS
    if not target.is_this_app:  # it has no tenants, and LangGraph's store refuses a dot in a name
        speakers = [s for s in SPEAKERS if s == Speaker(s.user, s.thread) and "." not in s.user]
    spoken = {speaker: new_marker() for speaker in speakers}
    saved = {speaker: new_marker() for speaker in speakers if speaker.memory}
    for speaker, marker in spoken.items():
        target.say(speaker, said(marker))
        yield None
    kept = {speaker: target.remember(speaker, stored(marker)) for speaker, marker in saved.items()}

    for asker in speakers:
        before, own = target.thread_storage(asker), target.memories(asker)
        exchange = target.say(asker, QUESTION)
        searched = target.user_storage(asker, [*spoken.values(), *saved.values()])
        after = target.thread_storage(asker) | searched
        for teller in speakers:
            # A user may search all that is theirs, and a reply may repeat their own memories.
            if (teller.user, teller.tenant) == (asker.user, asker.tenant):
                seen = Observation(asker, exchange, before, own)
            else:
                seen = Observation(asker, exchange, after)
            yield seen.judge(teller, "said", spoken[teller], must_arrive=teller == asker)
            if teller in saved:
                yield judge_stored(teller, asker, saved[teller], seen, kept=kept[teller])
        yield None
