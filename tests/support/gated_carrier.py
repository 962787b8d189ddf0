"""A sandbox that can hold its replies back, so that a test decides when a call ends."""

import threading

import pytest

from labelkeep.sandbox import Sandbox


class GatedCarrier(Sandbox):
    def __init__(self, **options):
        super().__init__(**options)
        self.held = []
        self._what = ("", "")
        self._released = threading.Event()

    def hold(self, method, path):
        """Matching calls are carried out, and charged for, but not answered until `release`."""
        self.held, self._released, self._what = [], threading.Event(), (method, path)

    def release(self):
        self._what = ("", "")
        self._released.set()

    def _answer(self, request, stopping):
        reply = super()._answer(request, stopping)
        (method, path), released = self._what, self._released
        if request.method == method and request.path.startswith(path):
            self.held.append(request.path)
            released.wait(60)
        return reply


@pytest.fixture
def gated_carrier():
    with GatedCarrier() as carrier:
        yield carrier
        carrier.release()
