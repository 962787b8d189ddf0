"""What a print job stores about each label, so that the label can be drawn when the job is sent."""

from dataclasses import dataclass

from labels.items import Item
from labels.shipment import Address


@dataclass(frozen=True, slots=True)
class Slip:
    """The contents of a packing slip."""

    reference: str
    number: int | None  # The package's id, once there is one.
    sender: Address
    recipient: Address
    items: list[Item]
    piece: int = 1
    pieces: int = 1
    code: str = ""  # For its barcode.
    gift_message: str = ""
    footer: str = ""


@dataclass(frozen=True, slots=True)
class PrintPage:
    label: int  # The label's id.
    caption: str = ""  # Small print on a label that Labelkeep draws.
    slip: Slip | None = None  # Printed after the label.
