"""The built-in embedder as ordinary LangChain embeddings, for a store's index."""

from langchain_core.embeddings import Embeddings

from ...settings import load_settings
from ..embedders import shared_words
from ..embedders.base import Embedder, Scores
from ..embedders.choose import choose_embedder

DIMENSIONS = 384  # as the built-in embedder has


class PracticeEmbeddings(Embeddings):
    """Where there is no embedder, only shared words make two texts close. `problem` says why."""

    def __init__(self, embedder: Embedder | None = None) -> None:
        self._embedder = embedder or choose_embedder(load_settings())
        self.problem: str | None = None

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        self._embedder.wait()
        return self._or_shared_words(self._embedder.documents(texts), texts) if texts else []

    def embed_query(self, text: str) -> list[float]:
        self._embedder.wait()
        vector = self._embedder.query(text)
        return self._or_shared_words(None if vector is None else vector[None], [text])[0]

    def _or_shared_words(self, vectors: Scores | None, texts: list[str]) -> list[list[float]]:
        self.problem = self._embedder.problem if vectors is None else None
        return shared_words.embed(texts, DIMENSIONS) if vectors is None else [*vectors.tolist()]
