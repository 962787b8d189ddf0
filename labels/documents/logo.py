"""Convert a company's logo to black and white for thermal printers."""

import io

from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from labels.documents import layout
from labels.documents.carrier_files import decode_image, to_grayscale
from labels.documents.errors import BadFile

_PIXELS_PER_DOT = 3  # Edges then stay smooth at 300 and 600 dpi too.
_INK_THRESHOLD = [
    255 * (level < 180) for level in range(256)
]  # Orange and mid-grey print; yellow and pale tints do not.


def one_bit_logo(content: bytes) -> bytes:
    """A PNG without margins, sized for the label's logo box. Raises BadFile."""
    try:
        image = decode_image(content)
    except BadFile as error:
        if isinstance(error.__cause__, Image.UnidentifiedImageError):
            raise BadFile(_("The logo must be a PNG, JPEG or GIF picture.")) from error
        raise
    grey = ImageOps.autocontrast(to_grayscale(ImageOps.exif_transpose(image)))
    if not (area := grey.point(_INK_THRESHOLD).getbbox()):
        raise BadFile(_("Nothing in this picture is dark enough to print. Use a dark logo on a light background."))
    grey = grey.crop(area)
    scale = _PIXELS_PER_DOT * min(layout.LOGO.width / grey.width, layout.LOGO.height / grey.height)
    size = max(1, round(grey.width * scale)), max(1, round(grey.height * scale))
    ink = grey.resize(size, Image.Resampling.BICUBIC).point(_INK_THRESHOLD)
    png = io.BytesIO()
    ImageOps.invert(ink).convert("1", dither=Image.Dither.NONE).save(png, "PNG")
    return png.getvalue()
