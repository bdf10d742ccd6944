"""Which memories go with a new message."""

from ..tokens import count_tokens
from .memories import Memories
from .record import Memory

MAX_RECALLED = 5


def recall(memories: Memories, question: str, budget: int) -> list[Memory]:
    """All pinned memories, then the best matches that fit in `budget` tokens."""
    chosen = {memory.id: memory for memory in memories.pinned()}
    for memory in memories.search(question, MAX_RECALLED, wait=False):
        if memory.id not in chosen and (size := count_tokens(memory.text)) <= budget:
            chosen[memory.id] = memory
            budget -= size
    return list(chosen.values())
