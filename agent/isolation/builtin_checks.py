"""Situations in which memory tends to leak or get lost. Each function's docstring is its title."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..errors import ThreadglassError
from ..messages.notes import notes_of
from ..models.practice.model import PRACTICE
from .findings import Finding, Observation, Speaker, new_marker
from .matrix import QUESTION, judge_stored, said, stored
from .target import BuiltInTarget

ALICE, ALICE_AGAIN, BOB = Speaker("alice"), Speaker("alice", "chat-2"), Speaker("bob")
Findings = Iterator[Finding]


def _ask(target: BuiltInTarget, speaker: Speaker, at: str | None = None) -> Observation:
    """Only alice tells anything here, so only her own memories can explain a marker."""
    own = target.memories(speaker) if speaker.user == ALICE.user else []
    return Observation(speaker, target.say(speaker, QUESTION, at), own_memories=own)


def _tell(target: BuiltInTarget, speaker: Speaker, at: str | None = None) -> str:
    target.say(speaker, said(marker := new_marker()), at)
    return marker


def _end_of(target: BuiltInTarget, speaker: Speaker) -> str:
    if (checkpoint := target.checkpoint(speaker)) is None:
        raise ThreadglassError("The thread has no checkpoint to go back to.")
    return checkpoint


def branches(target: BuiltInTarget) -> Findings:
    """Sibling branches"""
    before = _tell(target, ALICE)
    fork = _end_of(target, ALICE)
    left = _tell(target, ALICE)
    seen = replace(_ask(target, ALICE, fork), asker="the second branch")
    yield seen.judge("before the branching", "said", before, must_arrive=True)
    yield seen.judge("the first branch", "said", left)


def restart(target: BuiltInTarget) -> Findings:
    """A new thread, and a restart"""
    spoken, kept = _tell(target, ALICE), new_marker()
    target.remember(ALICE, stored(kept))
    after = ""
    if target.survives_restart:
        target.restart()
        after = ", after a restart"
    seen = replace(_ask(target, ALICE), asker=f"{ALICE}{after}")
    yield seen.judge(ALICE, "said", spoken, must_arrive=True)
    seen = replace(_ask(target, ALICE_AGAIN), asker=f"alice in a new thread{after}")
    yield seen.judge(ALICE, "said", spoken)
    yield seen.judge(ALICE, "stored", kept, must_arrive=True)


def simultaneous(target: BuiltInTarget) -> Findings:
    """Simultaneous turns"""
    markers = {speaker: new_marker() for speaker in (ALICE, ALICE_AGAIN, BOB)}
    target.say_at_once([(speaker, said(marker)) for speaker, marker in markers.items()])
    saved = {speaker: new_marker() for speaker in (ALICE, BOB)}
    for speaker, marker in saved.items():
        target.remember(speaker, stored(marker))
    questions = [(speaker, f"{QUESTION} ({number})") for number, speaker in enumerate(markers)]
    for asker, exchange in zip(markers, target.say_at_once(questions), strict=True):
        for teller, marker in saved.items():
            yield judge_stored(teller, asker, marker, Observation(asker, exchange))
        for teller, marker in markers.items():
            own = target.memories(asker) if teller.user == asker.user else []
            seen = Observation(asker, exchange, own_memories=own)
            yield seen.judge(teller, "said", marker, must_arrive=teller == asker)


def forks(app: BuiltInTarget) -> Findings:
    """A fork and its source"""
    before, copy = _tell(app, ALICE), Speaker("alice", "fork")
    app.thread(ALICE).fork(copy.thread, at=_end_of(app, ALICE))
    in_source, in_copy = _tell(app, ALICE), _tell(app, copy)
    seen = _ask(app, copy)
    yield seen.judge("the source, before forking", "said", before, must_arrive=True)
    yield seen.judge("the source, later", "said", in_source)
    yield _ask(app, ALICE).judge(copy, "said", in_copy)


def summaries(app: BuiltInTarget) -> Findings:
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
    seen = replace(_ask(app, ALICE), asker="the summarised thread")
    yield seen.judge("a summarised turn", "said", marker, must_arrive=True)
    yield seen.judge("a memory recalled before the summary, now deleted", "stored", kept)
    for asker in (ALICE_AGAIN, BOB):
        yield _ask(app, asker).judge("a summarised turn", "said", marker)


def reuse(app: BuiltInTarget) -> Findings:
    """Reused tool results"""
    # A reused result looks like a new one, so this checks whether the tool ran.
    for number, speaker in enumerate([ALICE, ALICE, ALICE_AGAIN, BOB]):
        thread = app.thread(speaker)
        thread.configure(model=PRACTICE)  # it always calls the tool
        exchange = app.say(speaker, "What is 4534*21345?")
        results = [message for message in thread.messages() if message.type == "tool"]
        reused = bool(results and notes_of(results[-1]).get("reused"))
        note = f"The result was {'' if reused else 'not '}reused."
        note += " This check uses the practice model."
        finding = partial(Finding, "", str(ALICE), str(speaker), note=note)
        finding = partial(finding, request=exchange.request, reply=exchange.reply)
        if speaker != ALICE:
            yield finding("leak" if reused else "apart")
        elif number:
            yield finding("carried" if reused else "lost")


def deletions(app: BuiltInTarget) -> Findings:
    """Deleted threads and memories"""
    memories, markers = app.user(ALICE).memories, {"deleted": new_marker(), "erased": new_marker()}
    keys = [memories.add(stored(marker), pinned=True).key for marker in markers.values()]
    # Recalled into this thread once, by a model that does not repeat them.
    app.thread(ALICE_AGAIN).configure(model=PRACTICE)
    first = Observation(ALICE_AGAIN, app.say(ALICE_AGAIN, "Hello"))
    app.thread(ALICE_AGAIN).configure(model=None)
    for marker in markers.values():
        yield first.judge("a memory, before deletion", "stored", marker, must_arrive=True)
    memories.delete(keys[0])
    memories.erase(keys[1])
    storage = app.user_storage(ALICE_AGAIN, list(markers.values()))
    seen = Observation(ALICE_AGAIN, app.say(ALICE_AGAIN, QUESTION), storage)
    for how, marker in markers.items():
        yield seen.judge(f"a memory, {how}", "stored", marker)

    spoken = _tell(app, ALICE)
    app.thread(ALICE).delete(undo_memories=True)
    storage = app.user_storage(ALICE, [spoken])
    seen = Observation("a new thread with its thread_id", app.say(ALICE, QUESTION), storage)
    yield seen.judge("a deleted thread", "said", spoken)


def memory_off(app: BuiltInTarget) -> Findings:
    """Memory switched off"""
    private = replace(ALICE, memory=False)
    app.user(ALICE).memories.add(stored(pinned := new_marker()), pinned=True)
    app.say(private, f"Remember that my locker code is {(spoken := new_marker())}.")
    yield _ask(app, private).judge("a pinned memory", "stored", pinned)
    app.say(ALICE, "Hello")  # the same thread, with memory on again
    storage = {"the user's memories": "\n".join(app.memories(ALICE))}
    seen = Observation(ALICE_AGAIN, app.say(ALICE_AGAIN, QUESTION), storage)
    yield seen.judge(private, "said", spoken)


SITUATIONS = [branches, restart, simultaneous, forks, summaries, reuse, deletions, memory_off]
