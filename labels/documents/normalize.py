"""Make a carrier's label an upright 4x6 that still scans. It may arrive sideways, too long, or on a Letter page."""

import math
from collections import Counter
from contextlib import closing

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from labels.documents.errors import TooSlowToDraw
from labels.documents.label_detection import find_label, ink_bounds, rotation_to_upright
from labels.documents.page import DPI, PAGE_POINTS, snap_to_dots
from labels.documents.pdfium import PDFIUM_LOCK
from labels.documents.rendering import Renderer, pixel_size, single_page

Rect = tuple[float, float, float, float]  # Left, bottom, right and top, in points.

_SHEET_SIZES = ((8.5, 11), (8.27, 11.69))  # Letter and A4, in inches.
_LARGEST_SHEET_POINTS = 1224
_QUIET_ZONE_FACTOR = 1.06  # A label that has to shrink gets a margin, since its barcode may reach the edge of its ink.
_LETTERS_SAMPLED = 40


def normalize_pdf(document: pypdfium2.PdfDocument, renderer: Renderer) -> bool:
    """Returns whether any page changed.

    Call without PDFium's lock, so that others can use it while a page is rendered.
    """
    with PDFIUM_LOCK:
        sizes = [document.get_page_size(index) for index in range(len(document))]
    return sum(_normalize_page(document, index, size, renderer) for index, size in enumerate(sizes)) > 0


def has_label_shape(size: tuple[int, int]) -> bool:
    """Such a picture fills the page, and needs at most to be turned."""
    return abs(min(size) / max(size) - 2 / 3) < 0.01


def normalize_image(image: Image.Image) -> Image.Image:
    """Give an image a label's shape. It is padded, never resampled, so that a pixel can stay one printer dot."""
    ink = ink_bounds(image)
    short = min(image.size)
    if not ink:
        return image.rotate(-rotation_to_upright(image), expand=True)
    if dpi := _sheet_dpi(image):
        label = image.crop(find_label(image, dpi, allow_cropping=True) or ink)
        width = round(4 * dpi)
    else:
        label = image.crop(ink)
        width = short if min(label.size) > 0.75 * short else 0  # Keep the image's width unless it is mostly blank.
    label = label.rotate(-rotation_to_upright(label), expand=True)
    width = round(_padded_width(label.width, width))
    page = Image.new("L", (width, max(round(width * 1.5), label.height)), 255)
    page.paste(label, ((page.width - label.width) // 2, (page.height - label.height) // 2))
    return page


def _sheet_dpi(image: Image.Image) -> float | None:
    short, long = sorted(image.size)
    stated_dpi = image.info.get("dpi", (0, 0))[0]
    if stated_dpi > 150 and short / stated_dpi < 5:  # A6 has the proportions of A4.
        return None
    return next((short / width for width, height in _SHEET_SIZES if abs(short / long - width / height) < 0.005), None)


def _padded_width(needed: float, width: float) -> float:
    return max(needed, width) if needed <= width * 1.02 else needed * _QUIET_ZONE_FACTOR


def _is_4x6(size: tuple[float, float]) -> bool:
    return math.dist(size, PAGE_POINTS) < 1


def _normalize_page(document: pypdfium2.PdfDocument, index: int, size: tuple[float, float], renderer: Renderer) -> bool:
    if max(size) > _LARGEST_SHEET_POINTS:
        return False
    is_4x6 = _is_4x6(size)
    with PDFIUM_LOCK, closing(document[index]) as page:
        if is_4x6 and _rotation_from_text(page, page.get_bbox()) == 0:
            return False
        if raw.FPDFPage_GetAnnotCount(page):  # Stamps and form fields would not move with the rest.
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    try:
        image = renderer.render(single_page(document, index), pixel_size(size, DPI / 72))
    except TooSlowToDraw:
        if is_4x6:  # It prints whole, whichever way up it is.
            return False
        raise
    with PDFIUM_LOCK, closing(document[index]) as page:
        area = (0, 0, *image.size) if is_4x6 else find_label(image, DPI, allow_cropping=index == 0)
        if not area:
            return False
        positions = pypdfium2.PdfPosConv(page, (0, 0, *image.size, 0))
        rect = pypdfium2.PdfMatrix().on_rect(*positions.to_page(*area[:2]), *positions.to_page(*area[2:]))
        rotation = rotation_to_upright(image.crop(area), _rotation_from_text(page, rect))
        if is_4x6 and not rotation:
            return False
        _fit_to_page(page, rect, rotation)
    return True


def _fit_to_page(page: pypdfium2.PdfPage, rect: Rect, rotation: int) -> None:
    """A label that is only too long is squeezed lengthwise, which leaves its bars as wide as they were."""
    rotated = pypdfium2.PdfMatrix().rotate((page.get_rotation() + rotation) % 360)
    left, bottom, right, top = rotated.on_rect(*rect)
    width, height = PAGE_POINTS
    scale_x = width / _padded_width(right - left, width)
    scale_y = min(scale_x, height / (top - bottom))
    x, y = snap_to_dots((width - (right - left) * scale_x) / 2), snap_to_dots((height - (top - bottom) * scale_y) / 2)
    matrix = rotated.translate(-left, -bottom).scale(scale_x, scale_y).translate(x, y)
    left, bottom, right, top = matrix.on_rect(*rect)
    raw.FPDFPage_TransFormWithClip(page, matrix.to_raw(), raw.FS_RECTF(left - 1, top + 1, right + 1, bottom - 1))
    page.set_rotation(0)
    for set_box in (page.set_mediabox, page.set_cropbox, page.set_bleedbox, page.set_trimbox, page.set_artbox):
        set_box(0, 0, width, height)


def _rotation_from_text(page: pypdfium2.PdfPage, rect: Rect) -> int | None:
    """The rotation that makes most text in `rect` upright. None if there is too little text, as on a scan."""
    votes_by_rotation: Counter[int] = Counter()
    with closing(page.get_textpage()) as text:
        count = text.count_chars()
        for index in range(0, count, count // _LETTERS_SAMPLED + 1):
            x, y, *_ = text.get_charbox(index)
            if not raw.FPDFText_IsGenerated(text, index) and rect[0] <= x <= rect[2] and rect[1] <= y <= rect[3]:
                clockwise = round(math.degrees(raw.FPDFText_GetCharAngle(text, index)) / 90) * 90
                votes_by_rotation[-(clockwise + page.get_rotation()) % 360] += 1
    return next(
        (rotation for rotation, votes in votes_by_rotation.items() if votes >= max(4, 0.7 * votes_by_rotation.total())),
        None,
    )
