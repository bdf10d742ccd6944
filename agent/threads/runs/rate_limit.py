"""On a shared server, how many turns one user may start in a minute."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from ...errors import RateError


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._limit = RateLimitItemPerMinute(per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def __call__(self, profile: int) -> None:
        if not self._limiter.hit(self._limit, str(profile)):
            free_at = self._limiter.get_window_stats(self._limit, str(profile)).reset_time
            raise RateError(
                f"Everyone shares one model, so you can ask for {self._limit.amount} replies a "
                f"minute. Try again in {max(math.ceil(free_at - time.time()), 1)} seconds."
            )
