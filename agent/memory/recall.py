"""Which memories go with a new message.

Most people have a few dozen, and the model is given all of them: no search can tell that a peanut
allergy bears on a satay recipe. Past that, it gets the standing ones, and the best matches.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from .memories import Memories
from .memory import Memory
from .search.owner_index import cost

MATCHES = 5


def recall(
    memories: Memories, question: str, previous: Sequence[str], share: int, match_share: int
) -> list[Memory]:
    """Oldest first. Those that bear on the question have a score. `previous` is the turn before,
    and the shares are in tokens."""
    chosen: dict[str, Memory] = {}
    search_index, has_all = memories.store.search_index, True
    for owner in memories.readable_namespaces():
        index = search_index.index(owner)
        with index.lock:
            fits = index.tokens <= share
            always = [*(index.memories if fits else index.pinned).values()]
        if not fits and owner == memories.owner():
            standing = (memory for memory in search_index.standing(owner) if not memory.pinned)
            always += _within(share, standing)
        share -= sum(map(cost, always))
        chosen |= {memory.id: memory for memory in always}
        has_all &= fits

    queries = [question]
    if previous and not has_all:  # "And when is it?" means nothing by itself
        queries.append("\n".join([previous[0], question, *previous[1:]]))
    found = [memories.search(query, MATCHES, wait=False) for query in queries]
    matches: dict[str, Memory] = {}
    for memory in filter(None, chain(*zip_longest(*found))):
        matches.setdefault(memory.id, memory)
    added = _within(match_share, (m for m in matches.values() if m.id not in chosen))
    chosen |= {m.id: m for m in (*added, *(m for m in matches.values() if m.id in chosen))}
    return sorted(chosen.values(), key=lambda memory: memory.said_at)


def _within(tokens: int, memories: Iterable[Memory]) -> Iterator[Memory]:
    for memory in memories:
        if cost(memory) <= tokens:
            tokens -= cost(memory)
            yield memory
