"""Any embedding model that Ollama serves."""

import time
from collections.abc import Sequence

import numpy as np
import ollama

from ...settings import Settings
from ..embedders.base import Embedder, Scores
from .client import client_options, explain

# (query, document). These models were trained with them, and Ollama adds none.
_SEARCH = "Represent this sentence for searching relevant passages: "
PREFIXES = {
    "nomic-embed": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "qwen3-embedding": ("Instruct: Find facts that help with this message\nQuery: ", ""),
    "mxbai-embed": (_SEARCH, ""),
    "snowflake-arctic-embed2": ("query: ", ""),
    "snowflake-arctic-embed": (_SEARCH, ""),
    "e5-": ("query: ", "passage: "),
}
# Each model has its own idea of "unrelated". These pairs measure it.
QUESTIONS = ["How do tides work?", "Which fuse do I need?", "Who won the match?"]
FACTS = ["I play the cello", "My aunt keeps bees", "The user dislikes olives"]
TIMEOUT_SECONDS = 20
RETRY_SECONDS = 60
MAX_LENGTH, MIN_LENGTH = 4000, 100  # characters of one text


class OllamaEmbedder(Embedder):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.name = settings.embedder
        self._settings = settings
        options = client_options(settings, TIMEOUT_SECONDS)
        self._client = ollama.Client(settings.ollama_base_url, **options)
        families = (pair for family, pair in PREFIXES.items() if family in self.name.lower())
        self._asking, self._telling = next(families, ("", ""))
        self._measured = False
        self._retry_at = 0.0

    def start(self) -> None:
        self._retry_at = 0

    def query(self, text: str) -> Scores | None:
        if not self._measured:
            questions, facts = self._embed(self._asking, QUESTIONS), self.documents(FACTS)
            if questions is None or facts is None:
                return None
            self.chance, self._measured = min(float((questions @ facts.T).mean()), 0.95), True
        vectors = self._embed(self._asking, [text])
        return None if vectors is None else vectors[0]

    def documents(self, texts: Sequence[str]) -> Scores | None:
        return self._embed(self._telling, texts)

    def _embed(self, prefix: str, texts: Sequence[str], length: int = MAX_LENGTH) -> Scores | None:
        # After a failure, do not make every turn wait for the same one.
        if time.monotonic() < self._retry_at:
            return None
        try:
            reply = self._client.embed(self.name, [prefix + text[:length] for text in texts])
        except Exception as error:
            # Ollama means to cut a text that is too long for the model, but often refuses it.
            longest = min(length, max(map(len, texts)))
            if getattr(error, "status_code", None) == 400 and longest > MIN_LENGTH:
                return self._embed(prefix, texts, longest // 2)
            self.problem = str(explain(error, self._settings, self.name))
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return None
        self.problem = None
        return np.array(reply.embeddings, np.float32)
