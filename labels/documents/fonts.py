"""The two fonts, and which text they print correctly."""

import io
import re
import threading
import unicodedata
from functools import cache, lru_cache

import pymupdf_fonts
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDocument
from reportlab.pdfbase.ttfonts import TTFont

# FiraGO has glyphs for these, but they come out wrong without a shaping engine: Hebrew to Thai, and their ligatures.
_NEEDS_SHAPING = re.compile("[\u0590-\u109f\ua8e0-\ua8ff\ufb1d-\ufeff]")
# Soft hyphens, zero-width spaces, direction marks and variation selectors, which come along with pasted text.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0e\ufe0f\ufeff]")


class Font(TTFont):
    """A font that threads can share. All documents in plain ASCII use one subset, which is made once."""

    def __init__(self, name: str) -> None:
        super().__init__(name, io.BytesIO(pymupdf_fonts.myfont(name)), asciiReadable=True)
        self.advances = {chr(code): self.face.getCharWidth(code) / 1000 for code in self.face.charToGlyph}
        make_subset, lock = self.face.makeSubset, threading.Lock()

        @lru_cache(maxsize=32)
        def subset(codes: tuple[int, ...]) -> bytes:
            with lock:  # ReportLab reads the font through one shared cursor.
                return make_subset(codes)

        self.face.makeSubset = lambda codes: subset(tuple(codes))

    def addObjects(self, doc: PDFDocument) -> None:
        """ReportLab writes out each width on its own, which takes longer than drawing a label."""
        super().addObjects(doc)
        for each in doc.idToObject["BasicFonts"].dict.values():
            if isinstance(getattr(each, "Widths", None), PDFArray):
                each.Widths = _as_pdf_array(tuple(each.Widths.sequence))

    def width(self, text: str) -> float:
        """The width of printable text at size 1."""
        return sum(map(self.advances.__getitem__, text))


@lru_cache(maxsize=64)
def _as_pdf_array(widths: tuple[float, ...]) -> bytes:
    return f"[{' '.join(f'{width:g}' for width in widths)}]".encode()


@cache
def font(bold: bool) -> Font:
    return Font("figbo" if bold else "figo")


def normalize_text(text: str) -> str:
    """Compose accents, collapse whitespace and remove invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def unprintable_characters(text: str) -> list[str]:
    """The characters that would print as boxes or in the wrong shape or order, each once."""
    if text.isascii() and text.isprintable():
        return []
    return list(dict.fromkeys("".join(_unprintable_runs().findall(normalize_text(text)))))


def replace_unprintable(text: str) -> str:
    """Replace unprintable characters with an ellipsis. For text that cannot be refused."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return _unprintable_runs().sub("…", normalize_text(text))


@cache
def _unprintable_runs() -> re.Pattern[str]:
    printable = (
        character
        for character in font(False).advances.keys() & font(True).advances.keys()
        if unicodedata.category(character)[0] not in "CM" and not _NEEDS_SHAPING.match(character)
    )
    return re.compile(f"[^{re.escape(''.join(sorted(printable)))}]+")
