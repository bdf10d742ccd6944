"""Which memories bear on a question, best first. docs/benchmarks.md has the measurements.

1. Score all of them by meaning and by keyword, and drop those below the floor.
2. Score the best few again by matching word against word, if the embedder can.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...models.embedders.base import Embedder, Scores
from ..memory import Memory
from .owner_index import OwnerIndex

KEYWORD_WEIGHT = 0.6
NEIGHBOUR_WEIGHT = 0.2
TOGETHER_SECONDS = 600
REREAD = 20


def rank(
    index: OwnerIndex,
    query: str,
    vector: Scores | None,
    embedder: Embedder,
    limit: int,
    admit: Callable[[Memory], bool],
    with_floor: bool,
) -> list[Memory]:
    keyword, shared = index.keyword_scores(query)
    meaning = np.zeros_like(keyword)
    has_meaning = np.zeros(len(keyword), bool)
    if vector is not None:
        cosine = index.matrix(len(vector)) @ vector
        has_meaning = cosine != 0
        meaning = np.where(has_meaning, (cosine - embedder.chance) / (1 - embedder.chance), 0)

    relevant = np.where(
        has_meaning,
        (meaning + keyword / 4 >= floor(len(index.memories))) | (keyword >= 0.6),
        # Only English stop words are dropped, so a match in another script scores too low.
        (keyword >= 0.3) | (shared >= 0.25) if query.isascii() else keyword > 0,
    )
    if not with_floor:
        relevant[list(index.memories)] = True

    fused = (meaning + KEYWORD_WEIGHT * keyword).astype(np.float32)
    company = NEIGHBOUR_WEIGHT * _best_neighbour(fused, np.array(index.saved_at))
    scores = (fused + company) / (1 + KEYWORD_WEIGHT)
    rows: list[int] = []
    for row in np.flatnonzero(relevant)[np.argsort(-scores[relevant], kind="stable")].tolist():
        if admit(index.memories[row]):
            rows.append(row)
        if len(rows) == max(limit, REREAD):
            break

    best = [row for row in rows[:REREAD] if has_meaning[row]]
    texts = [index.memories[row].text for row in best]
    if best and (closeness := embedder.reread(query, texts, index.rarity)) is not None:
        scores[best] = (closeness + keyword[best] / 3 + company[best] / 2) / (1 + 1 / 3)
        # Those that were not read again stay behind those that were.
        scores[rows[REREAD:]] = np.minimum(scores[rows[REREAD:]], scores[best].min())
        rows.sort(key=lambda row: -scores[row])
    return [
        replace(index.memories[row], score=round(float(scores[row]), 3)) for row in rows[:limit]
    ]


def floor(count: int) -> float:
    """The more memories there are, the closer the nearest one comes by chance alone."""
    return min(0.30, 0.18 + 0.022 * math.log(max(count, 1)))


def _best_neighbour(scores: Scores, saved_at: np.ndarray) -> Scores:
    """Facts saved together tend to share a subject, even where only one of them names it."""
    best = np.zeros_like(scores)
    for gap in (1, 2):
        together = np.abs(saved_at[gap:] - saved_at[:-gap]) < TOGETHER_SECONDS
        best[gap:] = np.maximum(best[gap:], scores[:-gap] * together)
        best[:-gap] = np.maximum(best[:-gap], scores[gap:] * together)
    return best
