"""Detect the position and orientation of the label in an image of a page."""

import math
import re
from collections.abc import Iterator

import zxingcpp
from PIL import Image, ImageStat

Area = tuple[int, int, int, int]  # Left, top, right and bottom, in pixels.

# Short and long side in inches.
_TYPICAL_SIZE = (4.3, 6.3)
_MAX_SIZE = (5.5, 8.5)  # Half a Letter page.
_MIN_SIZE = (3.3, 4.8)  # A smaller block on a page with other content could be only a part of the label.
_CELLS_PER_INCH = 25
_BAND = re.compile(b"\1+(?:\0{1,2}\1+)*")  # A run of inked cells with gaps of at most two.
_MIN_INK_SHARE = 0.08  # Of a label's area. Ordinary text has less.
_LINES_SAMPLED = 96  # Along a 6 in label that is one every 1.6 mm, so several cross any barcode.
_PAPER_LEVEL = 192  # This gray, and any lighter one, is not ink.
_INK_THRESHOLD = [255 * (level < _PAPER_LEVEL) for level in range(256)]


def ink_bounds(image: Image.Image) -> Area | None:
    return image.point(_INK_THRESHOLD).getbbox()


def is_blank(image: Image.Image) -> bool:
    """Whether a grayscale image has no ink, or nothing but ink."""
    histogram = image.histogram()
    return not any(histogram[:_PAPER_LEVEL]) or max(histogram) == image.width * image.height


def find_label(image: Image.Image, dpi: float, *, allow_cropping: bool) -> Area | None:
    """Returns None if no area is clearly a label, as on a customs form."""
    ink = ink_bounds(image)
    if not ink or _fits(ink, _TYPICAL_SIZE, dpi):
        return ink
    is_label_stock = min(image.size) <= _MAX_SIZE[0] * dpi
    block = _find_label_block(image, dpi) if allow_cropping and not is_label_stock else None
    return block or (ink if is_label_stock or _fits(ink, _MAX_SIZE, dpi) else None)


def rotation_to_upright(label: Image.Image, text_rotation: int | None = None) -> int:
    """In degrees clockwise. With no text or barcode to go by, a sideways label turns 90, as UPS labels need."""
    typical, other = (90, 270) if label.width > label.height else (0, 180)
    if text_rotation in (typical, other):
        return text_rotation or 0
    if typical in _barcode_rotations(_sampled_lines(label, is_sideways=typical == 90)):
        return typical
    rotations = _barcode_rotations(label)
    return other if other in rotations and typical not in rotations else typical


def _sampled_lines(label: Image.Image, *, is_sideways: bool) -> Image.Image:
    """A few lines across the bars, which is far quicker to read than the whole label."""
    size = (_LINES_SAMPLED, label.height) if is_sideways else (label.width, _LINES_SAMPLED)
    return label.resize(size, Image.Resampling.NEAREST)


def _barcode_rotations(image: Image.Image) -> set[int]:
    return {round(-barcode.rotation / 90) * 90 % 360 for barcode in _barcodes(image)}


def _barcodes(image: Image.Image) -> list[zxingcpp.Barcode]:
    kinds = zxingcpp.BarcodeFormat
    linear = zxingcpp.BarcodeFormats([kinds.Code128, kinds.Code39, kinds.ITF])
    return zxingcpp.read_barcodes(image, linear, try_invert=False)


def _find_label_block(image: Image.Image, dpi: float) -> Area | None:
    """Of the label-sized blocks with blank paper around them, the one with the most ink and the largest barcode."""
    ink, step = image.point(_INK_THRESHOLD), max(1, round(dpi / _CELLS_PER_INCH))
    cells, per_inch = ink.reduce(step), dpi / step
    barcode = max(map(_barcode_area, _barcodes(image)), key=lambda area: math.prod(_sides(area)), default=None)
    blocks = {block for block in _blocks(cells, _MAX_SIZE[1] * per_inch) if _is_label_sized(block, per_inch)}
    ink_amounts = {block: ImageStat.Stat(cells.crop(block)).sum[0] / 255 for block in blocks}
    if barcode:
        candidates = [block for block in blocks if _contains_barcode(_scaled(block, step), barcode)]
    else:
        candidates = [block for block in blocks if ink_amounts[block] > _MIN_INK_SHARE * math.prod(_sides(block))]
    if not candidates:
        return None
    typical = [block for block in candidates if _fits(block, _TYPICAL_SIZE, per_inch)]
    x, y, *_ = area = _scaled(max(typical or candidates, key=ink_amounts.__getitem__), step)
    left, top, right, bottom = ink.crop(area).getbbox() or (0, 0, 1, 1)
    return x + left, y + top, x + right, y + bottom


def _blocks(cells: Image.Image, longest: float) -> Iterator[Area]:
    """Split by rows then columns, and the reverse, because a fold line across the page defeats one of the two."""
    whole = (0, 0, *cells.size)
    for axis in (0, 1):
        for strip in _strips(cells, whole, axis, longest):
            for x, y, *end in _strips(cells, strip, 1 - axis, longest):
                if found := cells.crop((x, y, end[0], end[1])).getbbox():
                    yield x + found[0], y + found[1], x + found[2], y + found[3]


def _strips(cells: Image.Image, area: Area, axis: int, longest: float) -> Iterator[Area]:
    bands = [band.span() for band in _BAND.finditer(bytes(cells.crop(area).getprojection()[axis]))]
    for first, (start, _) in enumerate(bands):
        for _, end in bands[first:]:
            if _MIN_SIZE[0] / _MAX_SIZE[1] * longest <= end - start <= longest:
                low, high = area[axis] + start, area[axis] + end
                yield (area[0], low, area[2], high) if axis else (low, area[1], high, area[3])


def _barcode_area(barcode: zxingcpp.Barcode) -> Area:
    corners = [getattr(barcode.position, name) for name in ("top_left", "top_right", "bottom_left", "bottom_right")]
    xs, ys = [corner.x for corner in corners], [corner.y for corner in corners]
    return min(xs), min(ys), max(xs), max(ys)


def _contains_barcode(block: Area, barcode: Area) -> bool:
    inside = (
        block[0] <= barcode[0] + 2 and block[1] <= barcode[1] + 2 and barcode[2] <= block[2] and barcode[3] <= block[3]
    )
    return inside and _sides(barcode)[1] <= _sides(block)[0]


def _is_label_sized(area: Area, per_inch: float) -> bool:
    short, long = _sides(area)
    return short >= _MIN_SIZE[0] * per_inch and long >= _MIN_SIZE[1] * per_inch and _fits(area, _MAX_SIZE, per_inch)


def _fits(area: Area, inches: tuple[float, float], per_inch: float) -> bool:
    return all(side <= limit * per_inch for side, limit in zip(_sides(area), inches, strict=True))


def _sides(area: Area) -> list[int]:
    return sorted((area[2] - area[0], area[3] - area[1]))


def _scaled(area: Area, factor: int) -> Area:
    return area[0] * factor, area[1] * factor, area[2] * factor, area[3] * factor
