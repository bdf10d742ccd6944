"""What turns text into vectors, as chosen by THREADGLASS_EMBEDDER."""

from ...settings import Settings
from .base import Embedder
from .builtin import BuiltInEmbedder
from .ollama import OllamaEmbedder

__all__ = ["Embedder", "choose_embedder"]


def choose_embedder(settings: Settings) -> Embedder:
    if settings.embedder == "none":
        return Embedder()
    if settings.embedder == "default":
        return BuiltInEmbedder(settings.cache)
    return OllamaEmbedder(settings)
