"""Limits wrong guesses at class codes, passcodes and the teacher's secret."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from ..errors import RateError

MINUTES = 10
# Many students can share one address, and a class code is often mistyped.
LIMITS = {"class code": 60, "passcode": 10, "name": 200, "secret": 10}


class AttemptLimit:
    def __init__(self) -> None:
        self._storage = MemoryStorage()
        self._limiter = FixedWindowRateLimiter(self._storage)
        self._limits = {kind: RateLimitItemPerMinute(n, MINUTES) for kind, n in LIMITS.items()}
        self._resets: Counter[str] = Counter()

    @contextmanager
    def at(self, kind: str, target: str) -> Iterator[None]:
        """Every try is counted before it is checked, and a right one is then subtracted."""
        limit = self._limits[kind]
        if not self._limiter.hit(limit, kind, target):
            wait = self._limiter.get_window_stats(limit, kind, target).reset_time - time.time()
            can_reset = kind in ("passcode", "name")
            other = ", or ask the teacher for a new passcode" if can_reset else ""
            raise RateError(f"Too many wrong tries. Wait {math.ceil(wait / 60)} minutes{other}.")
        yield
        self._storage.decr(limit.key_for(kind, target))

    @contextmanager
    def at_passcode(self, student_key: str, guesser: str, is_known: bool) -> Iterator[None]:
        """Unknown browsers also share one limit for each name, since addresses are easy to fake."""
        student_key = f"{student_key} {self._resets[student_key]}"
        with (
            self.at("passcode", f"{student_key} {guesser}"),
            nullcontext() if is_known else self.at("name", student_key),
        ):
            yield

    def forgive(self, student_key: str) -> None:
        self._resets[student_key] += 1
