"""Which memories go into a prompt.

Most people have a few dozen, and the model is given all of them: no search can tell that a peanut
allergy matters to a satay recipe. With more, it gets the best matches, and those that always
matter, such as a name or an allergy.
"""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from langchain_core.messages import BaseMessage
from langgraph.runtime import Runtime
from langgraph.store.base import SearchItem

from ..accounts.keys import Namespace
from ..context import Context
from ..memory.memories import Memories
from ..memory.memory import Memory, by_score
from ..memory.search.owner_index import cost
from ..memory.store import MemoryItem
from ..messages.chat import split_summary, split_turns
from ..messages.notes import first_request
from ..models.provider import ModelInfo
from .window import Budget

MATCHES = 5  # for each query
CONTEXT_LENGTH = 300  # characters of each message of the previous turn


@dataclass(frozen=True)
class RecallPlan:
    """What to search the store for, and what the prompt gets whatever the search finds."""

    namespaces: Sequence[Namespace] = ()
    queries: Sequence[str] = ()
    always: Sequence[Memory] = ()
    match_tokens: int = 0
    decided: dict[str, float] = field(default_factory=dict)  # if this turn has recalled already

    def choose(self, found: Iterable[list[SearchItem]]) -> dict[str, float]:
        """Ids and scores, oldest memory first. `found` has the results of each query."""
        best = [
            sorted((i.memory for i in items if isinstance(i, MemoryItem)), key=by_score)[:MATCHES]
            for items in found
        ]
        matches: dict[str, Memory] = {}
        for memory in filter(None, chain(*zip_longest(*best))):  # the queries take turns
            matches.setdefault(memory.id, memory)
        chosen = {memory.id: matches.pop(memory.id, memory) for memory in self.always}
        ordered = [*chosen.values(), *_within(self.match_tokens, matches.values())]
        ordered.sort(key=lambda memory: memory.said_at)
        return self.decided | {memory.id: memory.score or 0 for memory in ordered}


async def plan_recall(
    messages: Sequence[BaseMessage], runtime: Runtime[Context], model: ModelInfo
) -> RecallPlan:
    if (memories := runtime.context.memories_in(runtime.store)) is None:
        return RecallPlan()
    if replay := runtime.context.replay:
        return RecallPlan(decided=replay.recalled)
    *earlier, this_turn = split_turns(split_summary(messages)[1])
    if first := first_request(this_turn):  # a turn with tool calls searches only once
        return RecallPlan(decided=dict.fromkeys(first["memories"], 0.0) | first["recalled"])
    previous = [m.text[:CONTEXT_LENGTH] for turn in earlier[-1:] for m in turn if m.type != "tool"]
    return await asyncio.to_thread(
        _plan, memories, this_turn[0].text, previous, Budget(model.window)
    )


def _plan(memories: Memories, question: str, previous: list[str], budget: Budget) -> RecallPlan:
    namespaces, search_index = memories.readable_namespaces(), memories.store.search_index
    always: list[Memory] = []
    has_all = True
    for owner in namespaces:
        index, room = search_index.index(owner), budget.memories - sum(map(cost, always))
        with index.lock:
            fits = index.tokens <= room
            always += (index.memories if fits else index.pinned).values()
        if not fits and owner == memories.owner():
            always += _within(room, (m for m in search_index.standing(owner) if not m.pinned))
        has_all &= fits
    queries = [question]
    if previous and not has_all:  # "And when is it?" means nothing by itself
        queries.append("\n".join([previous[0], question, *previous[1:]]))
    return RecallPlan(namespaces, queries, always, budget.matches)


def _within(tokens: int, memories: Iterable[Memory]) -> Iterator[Memory]:
    for memory in memories:
        if cost(memory) <= tokens:
            tokens -= cost(memory)
            yield memory
