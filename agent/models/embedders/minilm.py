"""all-MiniLM-L6-v2, run in this process. It is a 24 MB download, and it knows English."""

import os
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ...background.progress import Progress
from ...errors import describe
from ...text.keywords import keywords
from ..huggingface import download
from .base import Embedder, Scores

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
MAX_TOKENS = 256
REREAD_TOKENS = 64
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")


class MiniLMEmbedder(Embedder):
    name = REPOSITORY

    def __init__(self, downloads: Path) -> None:
        super().__init__()
        self._folder = downloads / "embedder"
        self._lock = threading.Lock()
        self._loader: threading.Thread | None = None
        self._model: _Model | None = None

    def start(self) -> None:
        with self._lock:
            if self._loader is None or self.problem:
                self.problem = None
                if not all((self._folder / file).exists() for file in (WEIGHTS, TOKENIZER)):
                    self.download = Progress("Downloading the model for search by meaning")
                loader = threading.Thread(target=self._load, daemon=True)
                loader.start()
                self._loader = loader  # only now, or another thread could join it unstarted

    def wait(self) -> None:
        if self._loader is None:
            self.start()
        if self._loader:
            self._loader.join()

    def query(self, text: str) -> Scores | None:
        vectors = self.documents([text])
        return None if vectors is None else vectors[0]

    def documents(self, texts: Sequence[str]) -> Scores | None:
        if self._loader is None:
            self.start()
        if self.download is None:
            self.wait()  # reading it from the disk takes only a moment
        return np.stack([self._model.sentence(text) for text in texts]) if self._model else None

    def reread(
        self, query: str, texts: Sequence[str], rarity: Callable[[str], float]
    ) -> Scores | None:
        return self._model.align(query, texts, rarity) if self._model else None

    def _load(self) -> None:
        try:
            if self.download:
                download(REPOSITORY, [WEIGHTS, TOKENIZER], self._folder, self._report)
                self.download = None
            self._model = _loaded(self._folder)
        except Exception as error:
            self.problem, self.download = describe(error), None

    def _report(self, progress: Progress) -> None:
        self.download = progress


class _Model:
    def __init__(self, folder: Path) -> None:
        # onnxruntime sends telemetry as soon as it is imported, unless this is set.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the other cores belong to the chat model
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        self._start, self._end = self._tokenizer.encode("", padding=None).ids
        self._words = lru_cache(maxsize=256)(self._word_vectors)

    def sentence(self, text: str) -> Scores:
        vector = _unit(self._read(self._pieces(text)[: MAX_TOKENS - 2]).mean(axis=0))
        # To this model all text in another script looks alike, so keywords decide there.
        is_foreign = len(_NOT_LATIN.findall(text)) * 2 > sum(map(str.isalpha, text))
        return np.zeros_like(vector) if is_foreign else vector

    def align(self, query: str, texts: Sequence[str], rarity: Callable[[str], float]) -> Scores:
        """Each word of the query finds its closest word in the text; rare words count most."""
        pieces: list[int] = []
        weights: list[float] = []
        for word in re.findall(r"\w+|\S", query)[:MAX_TOKENS]:
            parts = self._pieces(word)
            pieces += parts
            weight_of_word = max(map(rarity, keywords(word)), default=0)
            weights += [weight_of_word / len(parts) for _ in parts]
        asked = _unit(self._read(pieces[:MAX_TOKENS]))
        weight = np.array([0, *weights[:MAX_TOKENS], 0], np.float32)
        weight += weight.mean() / 2 or 1  # small words still say who and when
        closest = [(asked @ self._words(text).T).max(axis=1) for text in texts]
        return np.asarray(np.stack(closest) @ weight / weight.sum())

    def _word_vectors(self, text: str) -> Scores:
        return _unit(self._read(self._pieces(text)[:REREAD_TOKENS]))

    def _pieces(self, text: str) -> list[int]:
        encode = self._tokenizer.encode
        return list(encode(text, add_special_tokens=False, padding=None, truncation=None).ids)

    def _read(self, pieces: list[int]) -> Scores:
        ids = np.array([[self._start, *pieces, self._end]], np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return np.asarray(self._session.run(None, feed)[0][0])


@cache
def _loaded(folder: Path) -> _Model:
    """One copy serves the app and all its scratch workspaces."""
    return _Model(folder)


def _unit(vectors: Scores) -> Scores:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
