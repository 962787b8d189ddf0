"""A picture of a file that is not stored yet, for a person to look at."""

import io

from labels.documents.carrier_files import decode_image, is_pdf, to_grayscale
from labels.documents.pdfium import open_locked
from labels.documents.rendering import PICTURES, pixel_size

LONGER_SIDE = 1200


def preview_png(content: bytes) -> bytes:
    """The first page of a file that has passed `check_file`."""
    if is_pdf(content):
        with open_locked(content) as document:
            points = document.get_page_size(0)
        image = PICTURES.render(content, pixel_size(points, LONGER_SIDE / max(points)))
    else:
        image = to_grayscale(decode_image(content))
        image.thumbnail((LONGER_SIDE, LONGER_SIDE))
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
