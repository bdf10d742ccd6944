"""The embedder that THREADGLASS_EMBEDDER names."""

from importlib.util import find_spec

from ...settings import Settings
from .base import Embedder
from .minilm import MiniLMEmbedder

NO_RUNTIME = (
    "The built-in search by meaning needs onnxruntime, which has no build for Python 3.15, Intel "
    "Macs or macOS before 14. Set THREADGLASS_EMBEDDER to an Ollama embedding model instead."
)


def choose_embedder(settings: Settings) -> Embedder:
    if settings.embedder == "none":
        return Embedder("THREADGLASS_EMBEDDER is set to none.")
    if settings.embedder == "default":
        return MiniLMEmbedder(settings.cache) if find_spec("onnxruntime") else Embedder(NO_RUNTIME)
    from ..registry import server_embedder  # slow to import

    return server_embedder(settings)
