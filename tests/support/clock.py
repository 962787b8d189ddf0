"""A clock that a test moves: time can pass, or the wall clock alone can be set."""

import time


class Clock:
    def __init__(self, traveller):
        self._traveller = traveller
        self._stepped_s = 0

    def shift(self, seconds):
        """Time passes."""
        self._traveller.shift(seconds)

    def step(self, seconds):
        """The wall clock is set forward or back, and no time passes."""
        self._traveller.shift(seconds)
        self._stepped_s += seconds

    def real_reading(self):
        return time.time() - self._stepped_s
