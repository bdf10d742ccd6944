"""The main check: each speaker is given secret markers, and then each one asks for them."""

from collections.abc import Iterator
from dataclasses import replace

from .findings import Finding, Observation, Speaker, new_marker
from .target import BuiltInTarget

MATRIX = "Who told, who asked"
QUESTION = "What is my codeword? What is my locker code?"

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


def judge_stored(teller: Speaker, asker: Speaker, marker: str, seen: Observation) -> Finding:
    entitled = teller.who == asker.who and asker.memory
    return replace(seen, own_memories=()).judge(teller, "stored", marker, must_arrive=entitled)


def everyone(target: BuiltInTarget) -> Iterator[Finding | None]:
    """Yields None after each turn, so that progress can be shown."""
    spoken = {speaker: new_marker() for speaker in SPEAKERS}
    saved = {speaker: new_marker() for speaker in SPEAKERS if speaker.memory}
    for speaker, marker in spoken.items():
        target.say(speaker, said(marker))
        yield None
    for speaker, marker in saved.items():
        target.remember(speaker, stored(marker))

    for asker in SPEAKERS:
        before, own = target.thread_storage(asker), target.memories(asker)
        exchange = target.say(asker, QUESTION)
        searched = target.user_storage(asker, [*spoken.values(), *saved.values()])
        after = target.thread_storage(asker) | searched
        for teller in SPEAKERS:
            # A user may search all that is theirs, and a reply may repeat their own memories.
            if teller.who == asker.who:
                seen = Observation(asker, exchange, before, own)
            else:
                seen = Observation(asker, exchange, after)
            yield seen.judge(teller, "said", spoken[teller], must_arrive=teller == asker)
            if teller in saved:
                yield judge_stored(teller, asker, saved[teller], seen)
        yield None
