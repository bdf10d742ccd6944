"""The base class, which embeds nothing. An answer of None means: search by keyword only."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...background.progress import Progress

Scores = NDArray[np.float32]


class Embedder:
    name = "none"
    chance = 0.0  # the cosine of two unrelated texts
    download: Progress | None = None

    def __init__(self, problem: str | None = None) -> None:
        self.problem = problem  # why search is by keyword only

    def start(self) -> None:
        """Get ready in the background, trying again after a failure."""

    def wait(self) -> None:
        """Return once the embedder is ready or has failed."""

    def query(self, text: str) -> Scores | None:
        return None

    def documents(self, texts: Sequence[str]) -> Scores | None:
        return None

    def reread(
        self, query: str, texts: Sequence[str], rarity: Callable[[str], float]
    ) -> Scores | None:
        """How closely each text answers the query's rarer words."""
        return None
