"""Sample labels, and pages as a thermal printer makes them."""

import io
from contextlib import closing
from dataclasses import dataclass, replace

import zxingcpp
from PIL import Image

from labels.documents.pdfium import open_locked
from labels.models import Label, Provider
from labels.shipment import Address, Shipment

SENDER = Address(
    company="Harbor Supply", street1="417 Commercial St", city="Portland", state="ME", postal_code="04101", country="US"
)
RECIPIENT = Address(
    name="Ada Byron", street1="1 Market St", city="San Francisco", state="CA", postal_code="94105", country="US"
)
SHIPMENT = Shipment(reference="ORDER-1", sender=SENDER, recipient=RECIPIENT, weight_g=1250)


@dataclass
class Printed:
    size: tuple[int, int]
    text: str
    dots: Image.Image

    def codes(self, kind=zxingcpp.BarcodeFormat.Code128):
        return zxingcpp.read_barcodes(self.dots, kind)

    def shows(self, text):
        return "".join(text.split()) in "".join(self.text.replace("\x02", "-").split())


def pages(pdf, dpi=203):
    with open_locked(pdf) as document:
        return [_printed(page, dpi) for page in document]


def _printed(page, dpi):
    with closing(page.render(scale=dpi / 72, grayscale=True)) as bitmap:
        dots = bitmap.to_pil().point(lambda level: 255 * (level > 127))
    return Printed(tuple(round(side) for side in page.get_size()), page.get_textpage().get_text_bounded(), dots)


def shipment_to(**fields):
    return replace(SHIPMENT, recipient=replace(RECIPIENT, **fields))


def drawn_label(shipment=SHIPMENT, kind="http", **fields):
    fields = {"tracking_number": "LK0000000017", "provider": Provider(pk=1, kind=kind), "drawn": True} | fields
    return Label(reference=shipment.reference, frozen_shipment=shipment.to_json(), **fields)


def encoded(image, file_format="PNG"):
    file = io.BytesIO()
    image.save(file, file_format)
    return file.getvalue()
