"""What the benchmarks share: scratch folders, made-up text, and the baseline app."""

import os
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from tests.support.fake_ollama import FakeOllama

DOWNLOADS = user_cache_path("threadglass-tests", appauthor=False)
WORDS = (  # noqa: SIM905
    "the a of to and in is that for with river market window garden engine letter number travel "
    "simple winter music paper station bridge answer morning colour system island doctor people "
    "small green early build carry follow measure explain remember between under again often"
).split()


def prose(words, rng=random):
    return " ".join(rng.choices(WORDS, k=words))


@contextmanager
def scratch(ollama_url, model="qwen3"):
    """Points both apps at an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            OLLAMA_BASE_URL=ollama_url,
            OLLAMA_MODEL=model,
            THREADGLASS_HOME=f"{folder}/home",
            THREADGLASS_CACHE=str(DOWNLOADS),
            THREADGLASS_DATABASE="sqlite",
            RECIPE_DB=f"{folder}/recipe.db",
        )
        yield Path(folder)


@contextmanager
def instant_model():
    with FakeOllama() as ollama:
        ollama.otherwise = lambda _: [{"content": prose(120)}]
        ollama.prompt_tokens = lambda request: sum(
            len(message.get("content", "").split()) + 5 for message in request["messages"]
        )
        yield ollama


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action, times=7):
    return statistics.median(seconds(action) for _ in range(times))
