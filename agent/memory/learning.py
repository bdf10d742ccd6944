"""The one gate through which a chat adds to memory, for the `remember` tool and the learner alike.

Nothing here reads meaning into words. The model's judgements come from extraction.py, and where
they leave doubt, nothing is lost: both memories stay, or the user is asked.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, BaseMessage

from ..dates import day_of, utc_offset
from ..sentences import is_question, sentences
from ..state import may_learn_from, said_at
from ..words import overlap
from .extraction import Fact, compare, facts_in
from .judge import Judge
from .memories import Memories
from .record import DEFAULT_FOLDER, Memory, Source, clean_value

LIKE_A_DELETED_ONE = 0.6  # share of words


@dataclass(frozen=True)
class Said:
    """A message that was sent with memory on."""

    text: str
    at: float
    source: Source
    asked: str = ""  # the model's question, if the message follows one

    @classmethod
    def of(cls, message: BaseMessage, earlier: Sequence[BaseMessage], source: Source) -> "Said":
        last = earlier[-1].text if earlier and isinstance(earlier[-1], AIMessage) else ""
        asked = "".join(filter(is_question, sentences(last)[-1:]))
        # The question could repeat what was said with memory off, or what a summary kept of it.
        is_safe = all(may_learn_from(m) for m in earlier if m.type in ("human", "system"))
        return cls(message.text, said_at(message), source, asked if is_safe else "")


async def learn(
    said: Said,
    memories: Memories,
    judge: Judge,
    *,
    must_ask: bool = False,
    is_wanted: Callable[[], bool] = lambda: True,
) -> list[Memory]:
    """The memories that now hold this message's facts. `is_wanted` is asked just before saving,
    since the model takes a while."""
    facts = await facts_in(said.text, said.asked, judge)
    for fact in facts:
        await compare(fact, memories, judge)

    def save_all() -> list[Memory]:
        with memories.store.changing():
            deleted = _deleted_since(said, memories)
            # Nobody can tell any more what an erased memory said, and it must not come back.
            if not facts or not is_wanted() or any(memory.value is None for memory in deleted):
                return []
            asks = must_ask or memories.account.learning() != "automatic"
            saved = []
            for fact in (f for f in facts if not memories.was_dropped(f.text, since=said.at)):
                is_like = any(overlap(fact.text, m.text) >= LIKE_A_DELETED_ONE for m in deleted)
                saved += save(fact, said, memories, propose=asks or is_like)
            return saved

    return await asyncio.to_thread(save_all)


def save(fact: Fact, said: Said, memories: Memories, *, propose: bool) -> list[Memory]:
    """The memory that now holds the fact, unless a later statement has already corrected it."""
    value, source = clean_value(fact.text), replace(said.source, quote=fact.quote)
    with memories.store.changing():
        outdated = _unchanged(fact.outdated, memories)
        if any(old.said_at > said.at for old in outdated):
            return []
        twins = [memory for memory in memories.alike([fact.text]) if memory.status != "deleted"]
        twin = next((memory for memory in twins if memory.status == "live"), None)
        if propose and twins and not outdated:
            return twins[:1]

        # A waiting proposal gives way to the newer one, which takes over what it would replace.
        waiting = [memory for memory in (*outdated, *twins) if memory.status == "proposed"]
        inherited = filter(None, (to_replace(proposal, memories) for proposal in waiting))
        live = {m.id: m for m in (*outdated, *inherited) if m.status == "live"}.values()
        _withdraw(waiting, memories)
        new = memories.draft(value, (DEFAULT_FOLDER,), source, said.at)
        if propose:
            target = next((old.id for old in live), None)
            proposal = replace(new, status="proposed", action="proposed", replaces=target)
            return [*memories.save([proposal])]

        doomed = [old for old in live if not old.pinned]
        kept = [*(old for old in live if old.pinned), *_unchanged([fact.doubted], memories)]
        question = next((old.id for old in kept if old.status == "live"), None)
        if twin and not doomed and not question and _same_day(twin.said_at, said.at):
            return [twin]
        if twin:
            new = twin.then("repeated", source, origin=new.origin)
        elif doomed:
            new = doomed.pop(0).then("edited", source, value=value, origin=new.origin)
        new = replace(new, replaces=question)
        # With no quote, so that erasing the new memory leaves none of its words.
        cause = replace(said.source, author="learned")
        memories.save([new, *(old.then("deleted", cause) for old in doomed)])
        return [new]


def to_replace(memory: Memory, memories: Memories) -> Memory | None:
    """What `accept` would replace with this one. Never something that was said later."""
    old = memories.resolve([memory.replaces]).get(memory.replaces) if memory.replaces else None
    return old if old and old.status == "live" and old.said_at <= memory.said_at else None


def accept(memories: Memories, key: str, *, keep_both: bool = False) -> None:
    """Say yes to a proposal, or to a memory's replacing the one that was kept beside it.
    To say no to a proposal, delete it."""
    with memories.store.changing():
        new = memories.get(key)
        if new.status not in ("proposed", "live"):
            return
        old = None if keep_both else to_replace(new, memories)
        twins = [m for m in memories.alike([new.text]) if m.status == "live" and m.id != new.id]
        cause = Source("user", new.origin.thread_id, new.origin.message_id)
        source = replace(cause, author=new.origin.author, quote=new.source.quote)
        if new.status == "live" or twins:
            if old:
                memories.save([old.then("deleted", cause)])
            if old and old.pinned:
                memories.pin(new.id if new.status == "live" else twins[0].id)
            _withdraw([new] if new.status == "proposed" else [], memories)
        elif old:
            correction = old.then("edited", source, value=new.value, origin=new.origin)
            memories.save([replace(correction, replaces=None)])
            _withdraw([new], memories)
        else:
            memories.save([new.then("accepted", source, replaces=None)])


def _withdraw(proposals: Sequence[Memory], memories: Memories) -> None:
    """Their words live on in another memory, and must go when that one is erased."""
    if proposals:
        memories.save([proposal.then("merged", status=None) for proposal in proposals])
        memories.store.ledger.blank(proposals)


def _unchanged(judged: Sequence[Memory | None], memories: Memories) -> list[Memory]:
    """The newest versions of those that still read as they did when the model judged them."""
    texts = {memory.id: memory.text for memory in judged if memory}
    newest = memories.resolve(texts)
    found = [newest[id_] for id_ in texts if id_ in newest]
    return [m for m in found if m.status != "deleted" and m.text == texts[m.id]]


def _deleted_since(said: Said, memories: Memories) -> list[Memory]:
    deleted = memories.deleted_since(said.at)
    return [memory for memory in deleted if memory.source.message_id != said.source.message_id]


def _same_day(one: float, later: float) -> bool:
    return later <= one or day_of(one, utc_offset()) == day_of(later, utc_offset())
