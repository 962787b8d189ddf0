"""How long work waits after a failure."""

import random
from datetime import timedelta

FIRST_S = 2
LONGEST_S = 300


def backoff(failures: int, *, max_s: float = LONGEST_S) -> timedelta:
    """Full jitter: anywhere up to a limit that doubles with each failure."""
    return timedelta(seconds=random.uniform(0, min(max_s, FIRST_S * 2 ** min(failures - 1, 30))))
