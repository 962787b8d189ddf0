"""A sheet's rows, kept compressed. As strings, the cells of a wide file would take up to ten times the file's size."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

from pydantic_core import from_json, to_json

from labels.chunking import chunked
from packages_app.imports.limits import RawRow

ROWS_PER_BLOCK = 250


@dataclass(frozen=True, slots=True)
class Rows:
    """They can be read any number of times, from the top."""

    _blocks: tuple[bytes, ...]
    _count: int

    @classmethod
    def of(cls, rows: Iterable[RawRow]) -> Self:
        blocks, count = [], 0
        for block in chunked(rows, ROWS_PER_BLOCK):
            blocks.append(zlib.compress(to_json(block), level=1))
            count += len(block)
        return cls(tuple(blocks), count)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[RawRow]:
        for block in self._blocks:
            yield from map(tuple, from_json(zlib.decompress(block)))

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(self._blocks + other._blocks, self._count + other._count)

    def first(self, count: int) -> list[RawRow]:
        return list(islice(self, count))

    def after(self, count: int) -> "Rows":
        """All but the first `count`."""
        skipped = 0
        for index, block in enumerate(self._blocks):
            top = from_json(zlib.decompress(block))
            if skipped + len(top) > count:
                rest = Rows(self._blocks[index + 1 :], self._count - skipped - len(top))
                return Rows.of(top[count - skipped :]) + rest
            skipped += len(top)
        return Rows.of([])
