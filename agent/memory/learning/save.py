"""Saves the facts in a message. Both the `remember` tool and background learning go through here.

Only the model judges what words mean, in extraction.py. Where it is unsure whether a new fact
replaces an old one, both are kept or the user is asked.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage

from ...messages.notes import first_said_at, may_learn_from, notes_of, said_at
from ...text.dates import day_of, utc_offset
from ...text.keywords import overlap
from ...text.sentences import is_question, sentences
from ..memories import Memories
from ..memory import DEFAULT_FOLDER, Memory, Source, clean_value
from .extraction import Fact, compare, facts_in
from .judge import Judge

MUCH_ALIKE = 0.6  # share of words


@dataclass(frozen=True)
class UserMessage:
    """A message that was sent with memory on."""

    message: BaseMessage
    earlier: Sequence[BaseMessage]
    source: Source

    @property
    def at(self) -> float:
        return said_at(self.message)


async def learn(
    said: UserMessage,
    memories: Memories,
    judge: Judge,
    *,
    must_ask: bool = False,
    is_wanted: Callable[[], bool] = lambda: True,
) -> list[Memory]:
    """The memories that now hold this message's facts. `is_wanted` is asked just before saving,
    since the model takes a while."""
    asked = await asyncio.to_thread(_question_before, said, memories)
    facts: list[Fact] = []
    for fact in await facts_in(said.message.text, asked, judge):
        # "I am 43. No, I am 34." corrects itself, so the message's earlier facts are compared too.
        drafts = [await asyncio.to_thread(memories.draft, {"text": f.text}, ()) for f in facts]
        await compare(fact, memories, judge, drafts)
        corrected = [old.text for old in fact.outdated if old in drafts]
        facts = [*(earlier for earlier in facts if earlier.text not in corrected), fact]

    def save_all() -> list[Memory]:
        with memories.store.changing():
            if not is_wanted():
                return []
            asks = must_ask or memories.account.learning() != "automatic"
            deleted = memories.deleted_since(first_said_at(said.message))
            forgotten = [m for m in deleted if m.source.message_id == said.message.id]
            others = [m for m in deleted if m not in forgotten]
            requests = _requests_to_forget(said, forgotten)
            saved = []
            for fact in facts:
                is_request = any(request in fact.text for request in requests)
                if not is_request and not memories.was_dropped(fact.text, since=said.at):
                    is_doubtful = any(_may_repeat(fact.text, memory) for memory in others)
                    saved += save(fact, said, memories, propose=asks or is_doubtful)
            return saved

    return await asyncio.to_thread(save_all) if facts else []


def save(fact: Fact, said: UserMessage, memories: Memories, *, propose: bool) -> list[Memory]:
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

        # A newer fact withdraws a waiting proposal. The user is still asked about its target.
        waiting = [memory for memory in (*outdated, *twins) if memory.status == "proposed"]
        targets = [to_replace(proposal, memories) for proposal in waiting]
        doubted = [old for old in targets if old and old not in twins]
        live = [old for old in outdated if old.status == "live"]
        _withdraw(waiting, memories)
        new = memories.draft(value, (DEFAULT_FOLDER,), source, said.at)
        if propose:
            if twin and not live:
                return [twin]
            target = next((old.id for old in (*live, *doubted)), None)
            proposal = replace(new, status="proposed", action="proposed", replaces=target)
            return [*memories.save([proposal])]

        doomed = [old for old in live if not old.pinned]
        doubted += [old for old in _unchanged([fact.doubted], memories) if old.status == "live"]
        question = next((old.id for old in (*live, *doubted) if old not in doomed), None)
        if twin and not doomed and not question and _is_plain_repeat(twin, said):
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
    """Another memory now has their words. Blank them here, or erasing that one would leave them."""
    if proposals:
        memories.save([proposal.then("merged", status=None) for proposal in proposals])
        memories.store.history.blank(proposals)


def _unchanged(judged: Sequence[Memory | None], memories: Memories) -> list[Memory]:
    """The newest versions of those that still read as they did when the model judged them."""
    texts = {memory.id: memory.text for memory in judged if memory}
    newest = memories.resolve(texts)
    found = [newest[id_] for id_ in texts if id_ in newest]
    return [m for m in found if m.status != "deleted" and m.text == texts[m.id]]


def _may_repeat(text: str, memory: Memory) -> bool:
    """An erased memory has no words left to compare, so anything may repeat it."""
    return memory.value is None or overlap(text, memory.text) >= MUCH_ALIKE


def _requests_to_forget(said: UserMessage, forgotten: Sequence[Memory]) -> list[str]:
    """The sentences not to save: a small model takes "Forget that I live in Bern" for a fact."""
    if said.source.author == "agent":  # it called both `forget` and `remember`: a correction
        return []
    parts = sentences(said.message.text)
    return [max(parts, key=partial(overlap, memory.text)) for memory in forgotten]


def _question_before(said: UserMessage, memories: Memories) -> str:
    """The model's last question, to save beside a short answer such as "Yes, two". It is left out
    if it could repeat a memory, a deleted one, or something said with memory off."""
    last = said.earlier[-1].text if said.earlier and isinstance(said.earlier[-1], AIMessage) else ""
    if not (asked := "".join(filter(is_question, sentences(last)[-1:]))):
        return ""
    is_private = any(
        "decisions" in notes_of(message)
        or (message.type in ("human", "system") and not may_learn_from(message))
        for message in said.earlier
    )
    if is_private or memories.deleted_since(said_at(said.earlier[0])):
        return ""
    close = memories.search(asked, wait=False)
    return "" if any(_may_repeat(asked, memory) for memory in close) else asked


def _is_plain_repeat(twin: Memory, said: UserMessage) -> bool:
    """Whether saying it again needs no new version: it is the same day and thread. From another
    thread it gets one, so that undoing the first thread's memories does not lose the fact."""
    is_same_day = day_of(twin.said_at, utc_offset()) == day_of(said.at, utc_offset())
    is_same_thread = twin.origin.thread_id == said.source.thread_id
    return said.at <= twin.said_at or (is_same_day and is_same_thread)
