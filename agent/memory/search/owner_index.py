"""One owner's live memories, held in RAM for search. It is updated change by change."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from ...models.embedders.base import Scores
from ...text.keywords import keywords
from ...text.tokens import count_tokens
from ..memory import Memory

# BM25's usual constants: how fast repeats stop counting, and how much length is penalised.
K1, B = 1.2, 0.75


def cost(memory: Memory) -> int:
    """Its tokens in a prompt, with a share of the dates."""
    return count_tokens(memory.text) + 4


class OwnerIndex:
    """Each memory has a row. Rows are in the order first saved; a deleted one's stays empty."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.embedding_lock = threading.Lock()
        self.clock = 0
        self.tokens = 0  # of all its memories
        self.standing: list[Memory] | None = None  # until it is needed, and after any change
        self.memories: dict[int, Memory] = {}
        self.pinned: dict[int, Memory] = {}
        self.unembedded: dict[int, Memory] = {}
        self.rows: dict[str, int] = {}
        self.vectors: Scores | None = None
        self._postings: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._lengths: list[int] = []
        self.saved_at: list[float] = []

    def apply(self, changes: Iterable[Memory]) -> None:
        for memory in sorted(changes, key=lambda memory: memory.created_at):
            row = self.rows.setdefault(memory.id, len(self.rows))
            if row == len(self._lengths):
                self._lengths.append(0)
                self.saved_at.append(memory.created_at)
            self._clear(row)
            self.standing = None
            if memory.status == "live":
                self._fill(row, memory)

    def _clear(self, row: int) -> None:
        if old := self.memories.pop(row, None):
            for word in set(keywords(old.text)):
                del self._postings[word][row]
                if not self._postings[word]:
                    del self._postings[word]
            self._lengths[row] = 0
            self.tokens -= cost(old)
            self.pinned.pop(row, None)
            self.unembedded.pop(row, None)
            if self.vectors is not None and row < len(self.vectors):
                self.vectors[row] = 0

    def _fill(self, row: int, memory: Memory) -> None:
        self.memories[row] = self.unembedded[row] = memory
        self.tokens += cost(memory)
        if memory.pinned:
            self.pinned[row] = memory
        words = keywords(memory.text)
        self._lengths[row] = len(words)
        for word, count in Counter(words).items():
            self._postings[word][row] = count

    def set_vector(self, memory_id: str, version: int, vector: Scores) -> None:
        row = self.rows.get(memory_id, -1)
        if row in self.unembedded and self.unembedded[row].version == version:
            self.matrix(len(vector))[row] = vector
            del self.unembedded[row]
            self.standing = None

    def matrix(self, width: int) -> Scores:
        """One vector a row; zeros where there is none."""
        if self.vectors is None:
            self.vectors = np.zeros((0, width), np.float32)
        if len(self.vectors) < len(self.rows):
            spare = len(self.rows) * 5 // 4 + 16 - len(self.vectors)
            self.vectors = np.pad(self.vectors, ((0, spare), (0, 0)))
        return self.vectors[: len(self.rows)]

    def rarity(self, word: str) -> float:
        holders = len(self._postings.get(word, ()))
        return math.log(1 + (len(self.memories) - holders + 0.5) / (holders + 0.5))

    def keyword_scores(self, query: str) -> tuple[Scores, Scores]:
        """BM25, scaled so that holding every word of the query once scores about 1, and the
        share of each memory's own words that the query has."""
        scores, shared = np.zeros((2, len(self.rows)), np.float32)
        words = set(keywords(query))
        if not words & self._postings.keys():
            return scores, shared
        lengths = np.array(self._lengths, np.float32)
        average = max(float(lengths.sum()) / max(len(self.memories), 1), 1)
        for word in words & self._postings.keys():
            rows = np.fromiter(self._postings[word], int)
            counts = np.fromiter(self._postings[word].values(), np.float32)
            damping = K1 * (1 - B + B * lengths[rows] / average)
            scores[rows] += self.rarity(word) * counts * (K1 + 1) / (counts + damping)
            shared[rows] += counts / lengths[rows]
        scores /= sum(map(self.rarity, words)) or 1
        return scores, shared
