"""Split a long list, so that each query stays small and each transaction short."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

IDS_PER_QUERY = 900  # Every SQLite build accepts this many parameters.
ROWS_PER_TRANSACTION = 500  # Other writers wait while a transaction is open.
PAUSE_S = 0.002


def chunked(items: Iterable[T], size: int = IDS_PER_QUERY) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def chunked_for_writing(items: Iterable[T], size: int | None = None) -> Iterator[list[T]]:
    """One chunk for each transaction, with a pause between them."""
    for index, chunk in enumerate(chunked(items, size or ROWS_PER_TRANSACTION)):
        if index:
            pause_for_other_writers()
        yield chunk


def pause_for_other_writers() -> None:
    """Call between transactions, so that a request that is waiting for SQLite's write lock gets it."""
    time.sleep(PAUSE_S)
