"""A 4x6 in page, measured from its top left corner in the dots of a 203 dpi printer.

Whole numbers therefore lie on the printer's grid. PDF operators are collected and given to the canvas all at
once, which is several times quicker than one canvas call for each bar and line.
"""

import io
import zlib
from functools import cached_property
from typing import Any, Literal

from PIL import Image
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc
from reportlab.pdfgen.canvas import Canvas

from labels.documents.barcodes import Bars, Matrix
from labels.documents.fonts import font, replace_unprintable
from labels.documents.typesetting import LEADING, Box, TextBlock, fit_or_truncate

PAGE_POINTS = (288, 432)
DPI = 203
WIDTH, HEIGHT = 812, 1218
MARGIN = 28
INNER_WIDTH = WIDTH - 2 * MARGIN
_POINTS_PER_DOT = 72 / DPI
_HEADING_SIZE = 17
_BASELINE = 0.94  # Distance from a line's top, as a share of the font size. It centres capitals in the line.

Align = Literal["left", "centre", "right"]
_ALIGN_OFFSET = {"left": 0, "centre": 0.5, "right": 1}

rl_config.useA85 = 0  # Binary streams are a fifth smaller.


class _Canvas(Canvas):
    """Left alone, ReportLab takes half as long to write out a label's page as it took to draw it."""

    @cached_property
    def _fonts_only(self) -> Any:
        resources = pdfdoc.PDFResourceDictionary()
        resources.basicFonts()
        return self._doc.Reference(resources)

    def showPage(self) -> None:
        super().showPage()
        page = self._doc.Pages.pages[-1]
        page.MediaBox, page.Trans = b"[0 0 %.4f %.4f]" % (page.pagewidth, page.pageheight), None
        page.Rotate = page.Rotate or None
        if not (page.XObjects or page.ExtGState):
            page.Resources = self._fonts_only
        if page.compression:  # At once, so that a long document takes less memory.
            content, page.stream = zlib.compress(page.stream.encode(), level=1), None
            page.Contents = pdfdoc.PDFStream(pdfdoc.PDFDictionary({"Filter": b"/FlateDecode"}), content)


def new_canvas(title: str, *, compress: bool) -> Canvas:
    canvas = _Canvas(None, pagesize=PAGE_POINTS, pageCompression=compress)
    canvas.setTitle(title)
    canvas.setCreator("Labelkeep")
    canvas.setViewerPreference("PrintScaling", "None")  # Scaling would take the bars off the dot grid.
    return canvas


def snap_to_dots(points: float) -> float:
    return round(points / _POINTS_PER_DOT) * _POINTS_PER_DOT


class Page:
    def __init__(self, canvas: Canvas, height_points: float = PAGE_POINTS[1]) -> None:
        self._canvas = canvas
        self._ascii_fonts: dict[bool, str] = {}  # Their names in this document, by whether they are bold.
        self._operators = [f"q {_POINTS_PER_DOT:.9f} 0 0 {-_POINTS_PER_DOT:.9f} 0 {height_points} cm"]

    def finish(self) -> None:
        self._canvas.addLiteral("\n".join([*self._operators, "Q"]))
        self._canvas.showPage()

    def fill(self, left: int, top: int, width: int, height: int) -> None:
        self._operators.append(f"{left} {top} {width} {height} re f")

    def rule(self, top: int, thickness: int = 3) -> None:
        self.fill(MARGIN, top, INNER_WIDTH, thickness)

    def text(self, left: int, baseline: int, text: str, size: int, *, bold: bool = False) -> None:
        if text.isascii():
            if bold not in self._ascii_fonts:
                self._ascii_fonts[bold] = font(bold).getSubsetInternalName(0, self._canvas._doc)
            operators = f"{self._ascii_fonts[bold]} {size} Tf<{text.encode().hex()}>Tj"
        else:
            typeface, document = font(bold), self._canvas._doc
            operators = "".join(
                f"{typeface.getSubsetInternalName(subset, document)} {size} Tf<{codes.hex()}>Tj"
                for subset, codes in typeface.splitString(text, document)
            )
        self._operators.append(f"BT 1 0 0 -1 {left} {baseline} Tm{operators} ET")

    def block(self, block: TextBlock, box: Box, align: Align = "left", *, middle: bool = False) -> None:
        step = block.size * LEADING
        top = box.top + (box.height - step * len(block.lines)) / 2 * middle
        for index, (text, bold) in enumerate(block.lines):
            free_width = 0 if align == "left" else box.width - font(bold).width(text) * block.size
            left = box.left + round(free_width * _ALIGN_OFFSET[align])
            self.text(left, round(top + index * step + block.size * _BASELINE), text, block.size, bold=bold)

    def heading(self, left: int, baseline: int, text: str) -> None:
        self.text(left, baseline, text, _HEADING_SIZE, bold=True)

    def write(self, text: str, box: Box, align: Align = "left", *, bold: bool = False) -> None:
        """Draw any text, centred vertically in the box and truncated if it does not fit."""
        self.block(fit_or_truncate([(replace_unprintable(text), bold)], box), box, align, middle=True)

    def logo(self, png: bytes, box: Box) -> None:
        """Draw the logo in the box's top right corner. It is embedded once and shared by all pages."""
        image = Image.open(io.BytesIO(png))
        if not self._canvas.hasForm("logo"):
            self._canvas.beginForm("logo", 0, 0, 1, 1)
            self._canvas.drawImage(ImageReader(image.convert("L")), 0, 0, 1, 1)
            self._canvas.endForm()
        scale = min(box.width / image.width, box.height / image.height)
        width, height = (max(1, round(side * scale)) for side in image.size)
        self._canvas.addLiteral(self._operators[0])
        self._canvas.addLiteral(f"{width} 0 0 {-height} {box.left + box.width - width} {box.top + height} cm")
        self._canvas.doForm("logo")
        self._canvas.addLiteral("Q")

    def banner(self, block: TextBlock, box: Box, padding: int) -> None:
        """White text on black."""
        self.fill(box.left - padding, box.top - padding, box.width + 2 * padding, box.height + 2 * padding)
        self._operators.append("1 g")
        self.block(block, box, "centre", middle=True)
        self._operators.append("0 g")

    def bars(self, bars: Bars, top: int, height: int) -> None:
        """Centred, and as one path: PDFium widens bars that are filled one by one."""
        left = (WIDTH - bars.modules * bars.module_dots) // 2
        self._operators.append(f"q {bars.module_dots} 0 0 {height} {left} {top} cm {bars.path}f Q")

    def matrix(self, matrix: Matrix, left: int, top: int, side: int) -> None:
        dots = side // matrix.modules
        inset = (side - dots * matrix.modules) // 2
        self._operators.append(f"q {dots} 0 0 {dots} {left + inset} {top + inset} cm {matrix.path}f Q")
