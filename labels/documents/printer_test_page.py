"""The page that shows whether a printer scales or cuts a label."""

from labels.documents.barcodes import code128
from labels.documents.localization import gettext as _
from labels.documents.page import DPI, HEIGHT, WIDTH, Page, new_canvas
from labels.documents.typesetting import Box

_CODE = "LABELKEEP-TEST"
_INSET, _LINE_WIDTH = 16, 4  # The frame is 2 mm from the edge.
_TEXT = Box(56, 0, WIDTH - 112, 72, max_size=27, min_size=17)
_RULER_LEFT = 86
_DOTS_PER_MM = DPI / 25.4


def test_page_pdf(printer_name: str) -> bytes:
    canvas = new_canvas(_("Test page"), compress=True)
    page = Page(canvas)
    for left in (_INSET, WIDTH - _INSET - _LINE_WIDTH):
        page.fill(left, _INSET, _LINE_WIDTH, HEIGHT - 2 * _INSET)
    for top in (_INSET, HEIGHT - _INSET - _LINE_WIDTH):
        page.fill(_INSET, top, WIDTH - 2 * _INSET, _LINE_WIDTH)
    page.write(_("TEST PAGE"), _TEXT._replace(top=60, height=90, max_size=72), "centre", bold=True)
    page.write(printer_name, _TEXT._replace(top=150, height=100, max_size=42), "centre")
    page.write(_("All four sides of the frame should show."), _TEXT._replace(top=290), "centre")
    _ruler(page, 420, "cm", units=8, ticks=10, unit_dots=10 * _DOTS_PER_MM)
    _ruler(page, 550, "in", units=3, ticks=8, unit_dots=DPI)
    advice = _("The rulers should measure 8 cm and 3 in. If they do not, print at actual size (100%).")
    page.write(advice, _TEXT._replace(top=670, max_size=28), "centre")
    if bars := code128(_CODE):
        page.bars(bars, 820, 200)
    page.write(_CODE, _TEXT._replace(top=1024, height=44, max_size=32), "centre", bold=True)
    page.write(_("The barcode should scan."), _TEXT._replace(top=1090), "centre")
    page.finish()
    return canvas.getpdfdata()


def _ruler(page: Page, top: int, unit: str, *, units: int, ticks: int, unit_dots: float) -> None:
    page.fill(_RULER_LEFT - 1, top, round(units * unit_dots) + 2, 3)
    for tick in range(units * ticks + 1):
        left = _RULER_LEFT + round(tick * unit_dots / ticks)
        page.fill(left - 1, top, 2, 48 if tick % ticks == 0 else 34 if tick % (ticks // 2) == 0 else 20)
        if tick % ticks == 0:
            mark = str(tick // ticks) if tick else f"0 {unit}"
            page.write(mark, Box(left - 36, top + 52, 72, 30, max_size=24, min_size=17), "centre")
