"""A script that turns the workbook on its input into lines of JSON on its output.

The reader fills in every cell between a sheet's corners, and aborts its process when memory runs out. A few bytes of
a damaged or sparse file can cause that, so it runs apart from the server, with a ceiling on its memory.
"""

import contextlib
import io
import json
import sys
from collections.abc import Iterator
from typing import Any

MAX_MEMORY = 640 * 2**20
MAX_CELLS = 10_000_000
MAX_CHARACTERS = 50_000_000


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        if abs(cell) >= 1e15:
            return f"{cell:.14E}"  # A spreadsheet keeps 15 digits, so the rest are lost.
        text = f"{cell:.15g}"
        return text + "0" if text[-4:-3] == "." else text  # As text, 1.234 could be taken for thousands.
    return str(getattr(cell, "value", cell))


def read(content: bytes, max_rows: int) -> Iterator[dict[str, Any]]:
    """Each sheet's name, its rows and its end. A refusal is the last record."""
    import python_calamine as calamine

    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    except calamine.PasswordError:
        yield {"refused": "password"}
        return
    cells, characters = 0, 0
    for metadata in workbook.sheets_metadata:
        if metadata.typ != calamine.SheetTypeEnum.WorkSheet or metadata.visible != calamine.SheetVisibleEnum.Visible:
            continue
        sheet: Any = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
        if sheet.end is None:
            continue
        cells += (sheet.end[0] + 1) * sheet.width
        if cells > MAX_CELLS:
            yield {"refused": "range"}
            return
        yield {"sheet": metadata.name}
        rows = 0
        for number, row in enumerate(sheet.iter_rows(preserve_errors=True), start=1):
            texts = [cell if isinstance(cell, str) else cell_text(cell) for cell in row]
            if any(map(str.strip, texts)):
                rows += 1
                characters += sum(map(len, texts))
                if rows > max_rows or characters > MAX_CHARACTERS:
                    yield {"refused": "rows" if rows > max_rows else "size"}
                    return
                yield {"row": number, "cells": texts}
        yield {"end": metadata.name}


if __name__ == "__main__":
    with contextlib.suppress(ImportError, ValueError):  # Not every system has these limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    for record in read(sys.stdin.buffer.read(), int(sys.argv[1])):
        sys.stdout.write(json.dumps(record, separators=(",", ":")) + "\n")
