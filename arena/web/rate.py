"""Limits on how often something may be asked for."""

import math
import threading
import time

from starlette.exceptions import HTTPException

MOST_KEYS = 50_000


class RateLimit:
    """A token bucket for each key: `burst` at once, and then `per_second`."""

    def __init__(self, per_second: float, burst: int, what: str) -> None:
        self._per_second, self._burst, self._what = per_second, burst, what
        self._buckets: dict[object, tuple[float, float]] = {}  # the least lately used come first
        self._lock = threading.Lock()

    def spend(self, key: object) -> None:
        """Take a token from the key's bucket, or raise a 429 if it is empty."""
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.pop(key, (self._burst, now))
            tokens = min(self._burst, tokens + (now - then) * self._per_second)
            self._buckets[key] = tokens - (tokens >= 1), now
            if len(self._buckets) > MOST_KEYS:
                del self._buckets[next(iter(self._buckets))]
        if tokens < 1:
            wait = math.ceil((1 - tokens) / self._per_second)
            message = f"Too many {self._what}. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})
