"""How a process that runs for months on many threads should manage its memory."""

import ctypes
import gc
import platform

_M_ARENA_MAX = -8  # From glibc's malloc.h.


def share_between_threads() -> None:
    """Call before threads start. glibc would keep each thread's freed memory for it, so their peaks would add up."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def collect_garbage_less() -> None:
    """Call once started. Python would walk all of Django, and every row of a large file, again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
