"""The ways in which the carrier can be told to misbehave."""

import enum
import random
from dataclasses import dataclass
from decimal import Decimal


class Fault(enum.Enum):
    NONE = enum.auto()
    UNAVAILABLE = enum.auto()  # 503
    THROTTLED = enum.auto()  # 429 with Retry-After
    REFUSED = enum.auto()  # 422
    BAD_KEY = enum.auto()  # 401
    ERROR = enum.auto()  # 500, not charged
    DROP = enum.auto()  # the connection closes, not charged
    LOSE_REPLY = enum.auto()  # charged, then the connection closes
    GARBLED = enum.auto()  # charged, then a 200 that is an HTML page
    HANG = enum.auto()  # charged, then silent for slow_s before it answers


FLAKY_FAULTS = (Fault.UNAVAILABLE, Fault.ERROR, Fault.DROP)


@dataclass(slots=True, kw_only=True)
class Switches:
    down: bool = False
    slow: bool = False
    flaky: bool = False
    throttling: bool = False
    lose_reply: bool = False
    refuse: bool = False
    latency_s: float = 0
    slow_s: float = 8  # longer than the 5 s for which an operator's page waits
    retry_after_s: float = 5
    price_factor: Decimal = Decimal(1)  # multiplies every rate, and what is charged

    @property
    def delay_s(self) -> float:
        return self.latency_s + (self.slow_s if self.slow else 0)

    def fault_for_any_call(self) -> Fault:
        if self.throttling:
            return Fault.THROTTLED
        if self.flaky and random.random() < 0.5:
            return random.choice(FLAKY_FAULTS)
        return Fault.NONE

    def fault_for_purchase(self, *, is_replay: bool) -> Fault:
        if (fault := self.fault_for_any_call()) is not Fault.NONE:
            return fault
        if self.refuse and not is_replay:
            return Fault.REFUSED
        return Fault.LOSE_REPLY if self.lose_reply else Fault.NONE
