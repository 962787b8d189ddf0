"""Join PDFs that PDFium has just written, keeping one copy of each font and logo.

PDFium alone holds four times the merged file in memory. This reads only its plain output, never a carrier's file.
"""

import hashlib
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import IO

_CATALOG, _PAGES, _INFO = 1, 2, 3  # As PDFium numbers them in a new document.
_REFERENCE = re.compile(rb"\((?:\\.|[^\\)])*\)| (\d+) 0 R", re.DOTALL)  # Strings are matched so as to skip them.
_FORM_REFERENCE = re.compile(rb"/X(\d+) (\d+) 0 R")


class PdfWriter:
    def __init__(self, file: IO[bytes]) -> None:
        """`file` must be empty."""
        self._file = file
        self._file.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
        self._offsets = array("Q", [0] * (_INFO + 1))  # By object number.
        self._streams: dict[bytes, int] = {}
        self._last_number = _INFO

    def add(self, part: bytes) -> list[int]:
        """Append a PDF, and return the object numbers of its pages."""
        objects = _objects(part)
        numbers = self._copy(objects)
        return [numbers[int(page_number)] for page_number in _REFERENCE.findall(objects[_PAGES])]

    def add_forms(self, part: bytes) -> list[int]:
        """Copy the form XObjects of a one-page PDF that PDFium imposed, and return their object numbers in order."""
        objects = _objects(part)
        [page_number] = _REFERENCE.findall(objects[_PAGES])
        forms = sorted((int(name), int(old)) for name, old in _FORM_REFERENCE.findall(objects.pop(int(page_number))))
        numbers = self._copy(objects)
        return [numbers[old] for _, old in forms]

    def add_image(self, size: tuple[int, int], encoding: bytes, compressed: bytes) -> int:
        """Add an image XObject, which `add_sheet` draws as it does a form."""
        self._last_number += 1
        head = b"/Type/XObject/Subtype/Image/Width %d/Height %d%s/Filter/FlateDecode" % (*size, encoding)
        self._write(
            self._last_number, b"<<%s/Length %d>>stream\r\n%s\r\nendstream" % (head, len(compressed), compressed)
        )
        return self._last_number

    def add_sheet(self, size: tuple[float, float], forms: Iterable[tuple[int, Sequence[float]]]) -> int:
        """Add a page that draws each form XObject with its transformation matrix."""
        operators, names = b"", {}
        for form, matrix in forms:
            operators += b"q %.6f %.6f %.6f %.6f %.6f %.6f cm/X%d Do Q\n" % (*matrix, form)
            names[form] = b"/X%d %d 0 R" % (form, form)
        contents, page = self._last_number + 1, self._last_number + 2
        self._last_number = page
        self._write(contents, b"<</Length %d>>stream\r\n%s\r\nendstream" % (len(operators), operators))
        head = b"/Type/Page/Parent 2 0 R/MediaBox[0 0 %.4f %.4f]/Contents %d 0 R" % (*size, contents)
        self._write(page, b"<<%s/Resources<</XObject<<%s>>>>>>" % (head, b"".join(names.values())))
        return page

    def _copy(self, objects: Mapping[int, bytes]) -> dict[int, int]:
        """Returns each object's new number."""
        numbers, to_write = {_PAGES: _PAGES}, []
        for old, body in objects.items():
            if old <= _INFO:
                continue
            head, keyword, data = body.partition(b"stream\r\n")
            new = self._last_number + 1
            if keyword and b" 0 R" not in head:
                new = self._streams.setdefault(hashlib.sha256(body).digest(), new)
            numbers[old] = new
            if new > self._last_number:
                self._last_number = new
                to_write.append((new, head, keyword + data))

        def renumbered(found: re.Match[bytes]) -> bytes:
            if not found[1]:
                return found[0]
            return b" %d 0 R" % numbers[int(found[1])] if int(found[1]) in numbers else b" null"

        for new, head, rest in to_write:
            self._write(new, _REFERENCE.sub(renumbered, head) + rest)
        return numbers

    def finish(self, pages: Iterable[int], title: str) -> None:
        page_references = [b"%d 0 R" % page for page in pages]
        self._write(_CATALOG, b"<</Type/Catalog/Pages 2 0 R/ViewerPreferences<</PrintScaling/None>>>>")
        self._write(_PAGES, b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(page_references), b" ".join(page_references)))
        self._write(_INFO, b"<</Creator(Labelkeep)/Title<FEFF%s>>>" % title.encode("utf-16-be").hex().encode())
        start, size = self._file.tell(), self._last_number + 1
        self._file.write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
        self._file.writelines(b"%010d 00000 n \n" % self._offsets[number] for number in range(1, size))
        self._file.write(b"trailer\n<</Size %d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, start))

    def _write(self, number: int, body: bytes) -> None:
        self._offsets.extend([0] * (number + 1 - len(self._offsets)))
        self._offsets[number] = self._file.tell()
        self._file.write(b"%d 0 obj\n%s\nendobj\n" % (number, body))


def _objects(part: bytes) -> dict[int, bytes]:
    table = int(part[part.rindex(b"startxref") :].split()[1])
    starts = sorted(map(int, re.findall(rb"(\d{10}) 00000 n", part[table:])))
    objects = {}
    for start, end in pairwise([*starts, table]):
        number, _, body = part[start : part.rindex(b"endobj", start, end)].partition(b" 0 obj")
        objects[int(number)] = body.strip()
    return objects
