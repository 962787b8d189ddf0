"""One provider's calls in this process: which may start, and when their results are recorded. It uses no database."""

import math
import time
from dataclasses import dataclass, field

from labels.models import Label
from labels.purchase import standby
from labels.purchase.calls import LabelCall, ProviderCall, Result
from labels.purchase.cycle import CycleReport

GATHER_S = 0.08  # While standby calls keep the slots full, a result waits this long at most to share its commit.


@dataclass
class ProviderQueue:
    """Use it under the dispatcher's lock. Times are monotonic."""

    provider_id: int
    claim_until: float = 0  # After this, only labels already started here are continued.
    cycle_at: float = math.inf  # The next cycle that looks for due labels.
    record_at: float = math.inf  # The cycle that records the results.
    not_before: float = 0  # Set after a cycle failed.
    maintain_at: float = 0  # The next renewal of leases.
    slots: int = 0
    on_standby: list[LabelCall] = field(default_factory=list)
    in_flight: set[ProviderCall] = field(default_factory=set)
    answered: set[ProviderCall] = field(default_factory=set)  # They hold no slot while their files are checked.
    results: list[Result] = field(default_factory=list)
    unsent: list[LabelCall] = field(default_factory=list)  # Taken off standby, for the next cycle to put back.

    @property
    def claimed(self) -> list[ProviderCall]:
        return [*self.in_flight, *self.answered, *self.on_standby]

    @property
    def ready_at(self) -> float:
        """When the next cycle should run. Infinite if there is nothing left to do."""
        renewal_at = self.maintain_at if self.in_flight or self.answered else math.inf
        due_at = min(self.record_at, self.cycle_at, renewal_at, time.monotonic() + self.standby_left_s)
        return max(self.not_before, 0 if self.unsent else due_at)

    @property
    def standby_left_s(self) -> float:
        stopwatches = {call.stopwatch for call in self.on_standby}  # The calls of a cycle share one.
        return min((standby.MAX_WAIT_S - each.elapsed_s for each in stopwatches), default=math.inf)

    def end_standby(self) -> None:
        self.unsent += self.on_standby
        self.on_standby = []

    def forget(self, *, recorded: int, put_back: int) -> None:
        del self.results[:recorded], self.unsent[:put_back]

    def admit(self, report: CycleReport) -> list[ProviderCall]:
        """Take a cycle's calls, and return those to start now. A new call takes a free slot however slow its commit."""
        if self.standby_left_s <= 0:
            self.end_standby()
        to_start = []
        if report.slots is None:
            to_start += report.calls
            self.in_flight.update(report.calls)
        else:
            self.slots = report.slots
            self.on_standby += [call for call in report.calls if isinstance(call, LabelCall)]
            self.on_standby.sort(key=lambda call: not _is_urgent(call))
        to_start += iter(self._take_slot, None)
        self.record_at = math.inf
        self._schedule_recording()
        return to_start

    def free_slot(self, call: ProviderCall) -> LabelCall | None:
        """The provider has answered it. Returns the standby call that takes its slot."""
        self.in_flight.remove(call)
        self.answered.add(call)
        return self._take_slot() if self.standby_left_s > 0 else None

    def end_call(self, result: Result) -> LabelCall | None:
        """Returns the standby call that takes the slot, if that was not free yet."""
        self.results.append(result)
        successor = self.free_slot(result.call) if result.call in self.in_flight else None
        self.answered.remove(result.call)
        self._schedule_recording()
        return successor

    def withdraw(self, call: LabelCall) -> None:
        """It was given a slot but may not leave. What stopped it is likely to stop the other standby calls too."""
        self.in_flight.remove(call)
        self.unsent.append(call)
        self.end_standby()

    def _take_slot(self) -> LabelCall | None:
        """After a failure, no standby call leaves until the guards have seen it."""
        if not self.on_standby or len(self.in_flight) >= self.slots or any(each.error for each in self.results):
            return None
        self.in_flight.add(call := self.on_standby.pop(0))
        return call

    def _schedule_recording(self) -> None:
        """Results are gathered only while nobody waits for them, and the standby calls will outlast their commit."""
        if self.results:
            is_running_out = len(self.results) >= 2 * len(self.on_standby)
            is_pressing = any(result.error or _is_urgent(result.call) for result in self.results)
            self.record_at = 0 if is_running_out or is_pressing else min(self.record_at, time.monotonic() + GATHER_S)


def _is_urgent(call: ProviderCall) -> bool:
    return not isinstance(call, LabelCall) or call.label.priority == Label.URGENT
