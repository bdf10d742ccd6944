"""Stands in for an embedding model. It needs no download, and knows nothing of meaning."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

DIMENSIONS = 64


def embed(texts: Sequence[str], dimensions: int = DIMENSIONS) -> list[list[float]]:
    """Shared words rank a text higher. All texts are alike, so that no threshold hides a leak."""
    vectors = np.zeros((len(texts), dimensions))
    for vector, text in zip(vectors, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            vector[1 + crc32(word.encode()) % (dimensions - 1)] = 1
        vector[0] = 5 * np.linalg.norm(vector) or 1
    return [vector.tolist() for vector in vectors / np.linalg.norm(vectors, axis=1, keepdims=True)]
