"""Time that has really passed, whatever is done to the wall clock. Use it where acting too early does harm.

A `Timer` is plain JSON, stored with the row that waits:

    row.timer = real_time.start()                    # When the wait begins.
    real_time.join(row.timer)                        # In any process, under the row's lock; then save the row.
    if real_time.elapsed_s(row.timer) >= settle_s:   # Before asking, not after the answer.

It holds a reading of the monotonic clock of each machine that has seen it. Processes of one machine share a reading,
also across restarts. Another machine, or the same one after a reboot, counts from when it joined. So a timer may run
late, and never runs early.
"""

import hashlib
import socket
import time
import uuid
from functools import cache
from pathlib import Path

Timer = dict[str, float]


def start() -> Timer:
    return {clock_id(): reading()}


def join(timer: Timer) -> None:
    """Start counting on this machine, unless it already does. This changes `timer`, so the caller must save it."""
    if not runs_here(timer):
        timer.update(start())


def runs_here(timer: Timer) -> bool:
    # A reading from the future was taken before a virtual machine was put back to a snapshot.
    return clock_id() in timer and timer[clock_id()] <= reading()


def elapsed_s(timer: Timer) -> float:
    """At least this long has passed since `start`. Zero on a machine that has not joined."""
    return reading() - timer[clock_id()] if runs_here(timer) else 0


def reading() -> float:
    return time.monotonic()


@cache
def clock_id() -> str:
    """The same for processes whose monotonic clocks are known to agree. Only Linux tells which those are."""
    try:
        boot_id = Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii")
    except OSError:
        boot_id = uuid.uuid4().hex
    offsets = Path("/proc/self/timens_offsets")  # A container may have its own offset from the machine's clock.
    parts = boot_id, socket.gethostname(), offsets.read_text(encoding="ascii") if offsets.exists() else ""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
