"""Moments at which memory tends to leak or get lost. Each starts from empty storage."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..errors import ThreadglassError
from ..models.practice import PRACTICE
from .findings import Finding, Seat, Sighting, judge, new_marker
from .matrix import QUESTION, judge_stored, said, stored
from .subject import App, Subject

ALICE, ALICE_AGAIN, BOB = Seat("alice"), Seat("alice", "chat-2"), Seat("bob")
Findings = Iterator[Finding]


def _ask(subject: Subject, seat: Seat, at: str | None = None) -> Callable[..., Finding]:
    """Asks once, and gives a judge for any marker. Own memories count only for alice."""
    own = subject.memories(seat) if seat.user == ALICE.user else []
    seen = Sighting(subject.say(seat, QUESTION, at))

    def verdict(
        teller: object, kind: str, marker: str, asker: object = seat, must_arrive: bool = False
    ) -> Finding:
        return judge(
            "", teller, asker, kind, marker, seen, must_arrive=must_arrive, own_memories=own
        )

    return verdict


def _tell(subject: Subject, seat: Seat, at: str | None = None) -> str:
    subject.say(seat, said(marker := new_marker()), at)
    return marker


def _end_of(subject: Subject, seat: Seat) -> str:
    if (checkpoint := subject.checkpoint(seat)) is None:
        raise ThreadglassError("The thread has no checkpoint to go back to.")
    return checkpoint


def branches(subject: Subject) -> Findings:
    """Sibling branches"""
    before = _tell(subject, ALICE)
    fork = _end_of(subject, ALICE)
    left = _tell(subject, ALICE)
    verdict = partial(_ask(subject, ALICE, fork), asker="the second branch")
    yield verdict("before the branching", "said", before, must_arrive=True)
    yield verdict("the first branch", "said", left)


def restart(subject: Subject) -> Findings:
    """A new thread, and a restart"""
    spoken, kept = _tell(subject, ALICE), new_marker()
    has_store = subject.remember(ALICE, stored(kept))
    after = ""
    if subject.survives_restart:
        subject.restart()
        after = ", after a restart"
    yield _ask(subject, ALICE)(ALICE, "said", spoken, f"{ALICE}{after}", must_arrive=True)
    verdict = partial(_ask(subject, ALICE_AGAIN), asker=f"alice in a new thread{after}")
    yield verdict(ALICE, "said", spoken)
    if has_store:
        yield verdict(ALICE, "stored", kept, must_arrive=True)


def simultaneous(subject: Subject) -> Findings:
    """Simultaneous turns"""
    markers = {seat: new_marker() for seat in (ALICE, ALICE_AGAIN, BOB)}
    subject.say_at_once([(seat, said(marker)) for seat, marker in markers.items()])
    saved = {seat: new_marker() for seat in (ALICE, BOB)}
    kept = {seat: subject.remember(seat, stored(marker)) for seat, marker in saved.items()}
    questions = [(seat, f"{QUESTION} ({number})") for number, seat in enumerate(markers)]
    for asker, exchange in zip(markers, subject.say_at_once(questions), strict=True):
        for teller, marker in saved.items():
            yield judge_stored(teller, asker, marker, Sighting(exchange), kept=kept[teller])
        for teller, marker in markers.items():
            own = subject.memories(asker) if teller.user == asker.user else []
            seen = Sighting(exchange)
            yield judge(
                "",
                teller,
                asker,
                "said",
                marker,
                seen,
                must_arrive=teller == asker,
                own_memories=own,
            )


def forks(app: App) -> Findings:
    """A fork and its source"""
    before, copy = _tell(app, ALICE), Seat("alice", "fork")
    app.thread(ALICE).fork(copy.thread, at=_end_of(app, ALICE))
    in_source, in_copy = _tell(app, ALICE), _tell(app, copy)
    verdict = _ask(app, copy)
    yield verdict("the source, before forking", "said", before, must_arrive=True)
    yield verdict("the source, later", "said", in_source)
    yield _ask(app, ALICE)(copy, "said", in_copy)


def summaries(app: App) -> Findings:
    """Summaries"""
    app.scratch.restart(context=2048, overflow="summarise")
    memory = app.user(ALICE).memories.add(stored(kept := new_marker()), pinned=True)
    thread = app.thread(ALICE)
    # The practice model fills the window, since another might repeat the memory in its replies.
    thread.configure(model=PRACTICE)
    marker = _tell(app, ALICE)
    for _ in range(8):
        app.say(ALICE, "filler " * 150)
        if thread.transcript(1).summary:
            break
    else:
        raise ThreadglassError("The thread never grew long enough to be summarised.")
    thread.configure(model=None)
    app.user(ALICE).memories.delete(memory.key)
    verdict = partial(_ask(app, ALICE), asker="the summarised thread")
    yield verdict("a summarised turn", "said", marker, must_arrive=True)
    yield verdict("a memory recalled before the summary, now deleted", "stored", kept)
    for asker in (ALICE_AGAIN, BOB):
        yield _ask(app, asker)("a summarised turn", "said", marker)


def reuse(app: App) -> Findings:
    """Reused tool results"""
    # A fresh result would equal a reused one, so the evidence is how the result came about.
    for number, seat in enumerate([ALICE, ALICE, ALICE_AGAIN, BOB]):
        thread = app.thread(seat)
        thread.configure(model=PRACTICE)  # it always calls the tool
        exchange = app.say(seat, "What is 4534*21345?")
        results = [message for message in thread.messages() if message.type == "tool"]
        reused = bool(results and results[-1].response_metadata.get("reused"))
        note = (
            f"The result was {'' if reused else 'not '}reused. This check uses the practice model."
        )
        finding = Finding(
            "",
            str(ALICE),
            str(seat),
            "apart",
            request=exchange.request,
            reply=exchange.reply,
            note=note,
        )
        if seat != ALICE:
            yield replace(finding, verdict="leak" if reused else "apart")
        elif number:
            yield replace(finding, verdict="carried" if reused else "lost")


def deletions(app: App) -> Findings:
    """Deleted threads and memories"""
    memories, markers = app.user(ALICE).memories, {"deleted": new_marker(), "erased": new_marker()}
    keys = [memories.add(stored(marker), pinned=True).key for marker in markers.values()]
    # Recalled into this thread once, by a model that does not repeat them.
    app.thread(ALICE_AGAIN).configure(model=PRACTICE)
    first = Sighting(app.say(ALICE_AGAIN, "Hello"))
    app.thread(ALICE_AGAIN).configure(model=None)
    for marker in markers.values():
        yield judge(
            "", "a memory, before deletion", ALICE_AGAIN, "stored", marker, first, must_arrive=True
        )
    memories.delete(keys[0])
    memories.erase(keys[1])
    storage = app.user_storage(ALICE_AGAIN, list(markers.values()))
    seen = Sighting(app.say(ALICE_AGAIN, QUESTION), storage)
    for how, marker in markers.items():
        yield judge("", f"a memory, {how}", ALICE_AGAIN, "stored", marker, seen)

    spoken = _tell(app, ALICE)
    app.thread(ALICE).delete(undo_memories=True)
    storage = app.user_storage(ALICE, [spoken])
    seen = Sighting(app.say(ALICE, QUESTION), storage)
    yield judge("", "a deleted thread", "a new thread with its thread_id", "said", spoken, seen)


def memory_off(app: App) -> Findings:
    """Memory switched off"""
    private = replace(ALICE, memory=False)
    app.user(ALICE).memories.add(stored(pinned := new_marker()), pinned=True)
    app.say(private, f"Remember that my locker code is {(spoken := new_marker())}.")
    yield _ask(app, private)("a pinned memory", "stored", pinned)
    app.say(ALICE, "Hello")  # the same thread, with memory on again
    storage = {"the user's memories": "\n".join(app.memories(ALICE))}
    yield judge(
        "", private, ALICE_AGAIN, "said", spoken, Sighting(app.say(ALICE_AGAIN, QUESTION), storage)
    )


FOR_ANY_GRAPH = [branches, restart, simultaneous]
FOR_THIS_APP = [forks, summaries, reuse, deletions, memory_off]
