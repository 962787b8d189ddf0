"""How a process that runs for months on many threads should manage its memory."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # From glibc's malloc.h.
_LARGE_BLOCK = 2**20
_NEW_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def share_between_threads() -> None:
    """Call before threads start. glibc would keep each thread's freed memory for it, so their peaks would add up."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        # A large block goes back to the system when it is freed. By default, glibc stops that after the first one.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)


@contextmanager
def loading_code() -> Iterator[None]:
    """What imports make is kept for good. Searching it for garbage, also at exit, would take a third of a command."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def collect_garbage_less() -> None:
    """Call once started. Python would walk all of Django, and every row of a large file, again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
