"""How long work waits after a failure."""

import random
from datetime import timedelta

FIRST_BACKOFF_S = 2
MAX_BACKOFF_S = 300


def backoff(failures: int, *, max_s: float = MAX_BACKOFF_S) -> timedelta:
    """Exponential backoff with full jitter: a random time up to a limit that doubles with each failure."""
    return timedelta(seconds=random.uniform(0, min(max_s, FIRST_BACKOFF_S * 2 ** min(failures - 1, 30))))
