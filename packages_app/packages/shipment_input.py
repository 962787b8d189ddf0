"""A shipment as the form, the API or a file gave it, before validation.

A field that is added here is read from API bodies and kept in staged batch rows with no further code.
`shipments.validate_shipment` validates it and puts it on the `Shipment`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from pydantic import TypeAdapter

from labels.items import Item
from labels.money import Money
from labels.options import NO_OPTIONS, ShipmentOptions
from labels.shipment import Address
from packages_app.validation.customs import CustomsInput


@dataclass(slots=True, kw_only=True)
class BoxInput:
    """What differs between the boxes of one registration."""

    weight_g: int | None = None
    length_mm: int | None = None
    width_mm: int | None = None
    height_mm: int | None = None
    customs: CustomsInput | None = None
    quoted: Money | None = None


BOX_FIELDS = tuple(each.name for each in fields(BoxInput))


@dataclass(slots=True, kw_only=True)
class ShipmentInput(BoxInput):
    """The first box, and what all boxes share. The types are right, but any value may be missing or out of range."""

    recipient: Address = field(default_factory=Address)  # The customer, also on a return.
    reference: str = ""
    price_unseen: bool = False
    highest_shown: tuple[Money, ...] = ()
    service: str = ""
    invoice_number: str = ""
    notes: tuple[str, ...] = ()
    is_return: bool = False
    options: ShipmentOptions = NO_OPTIONS
    residential: bool | None = None
    more_boxes: tuple[BoxInput, ...] = ()
    piece: int = 1
    pieces: int = 1
    # These two are kept on the package, and no provider sees them. None leaves what the package has.
    items: list[Item] | None = None
    metadata: dict[str, str] | None = None

    @property
    def package_fields(self) -> dict[str, Any]:
        return {name: value for name in ("items", "metadata") if (value := getattr(self, name)) is not None}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "ShipmentInput":
        """Keys that are not shipment fields, such as an API body's `provider`, are ignored."""
        return _JSON.validate_python(data)

    def to_json(self) -> dict[str, Any]:
        return _JSON.dump_python(self, mode="json", exclude_defaults=True)

    def split_boxes(self) -> list["ShipmentInput"]:
        """One numbered input for each box."""
        if not self.more_boxes:
            return [self]
        boxes = (self, *self.more_boxes)
        return [
            replace(self.as_piece(piece, len(boxes)), **{name: getattr(box, name) for name in BOX_FIELDS})
            for piece, box in enumerate(boxes, 1)
        ]

    def as_piece(self, piece: int, pieces: int) -> "ShipmentInput":
        """The first box alone, numbered as box `piece` of `pieces`."""
        return replace(self, piece=piece, pieces=pieces, more_boxes=())


_JSON = TypeAdapter(ShipmentInput)
