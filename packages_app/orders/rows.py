"""One row of a batch, wherever it came from, before it is checked."""

from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import Field, with_config

from labels.items import Item
from labels.shipment import Address
from packages_app.imports import ImportedOrder
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import SIZES


@with_config(serialize_by_alias=True)
@dataclass(kw_only=True)
class Row:
    number: int
    shipment_input: Annotated[ShipmentInput, Field(alias="details")]  # The key in staged rows, which backups hold.
    provider_id: int | None = None  # Where it is not the batch's.
    allow_duplicate: bool = False
    items: list[Item] = field(default_factory=list)
    shipping_method: str = ""
    problems: dict[str, str] = field(default_factory=dict)  # Found while reading it.
    typed: dict[str, str] = field(default_factory=dict)
    skip_reason: str = ""  # Set where a preview showed it as a duplicate.
    earlier_id: int | None = None

    @classmethod
    def from_order(
        cls, order: ImportedOrder, *, weight_g: int | None, currency: str, allow_duplicate: bool = False
    ) -> Self:
        """`currency` is for the items that name none."""
        replaced = "weight_g" if weight_g else None
        return cls(
            number=order.row,
            shipment_input=ShipmentInput(
                reference=order.reference,
                recipient=Address(**order.recipient),
                service=order.service,
                weight_g=weight_g or order.weight_g,
                **{size: getattr(order, size) for size in SIZES},
            ),
            allow_duplicate=allow_duplicate,
            items=[item.with_default_currency(currency) for item in order.items],
            shipping_method=order.shipping_method,
            problems={name: str(message) for name, message in order.problems.items() if name != replaced},
            typed={name: cell for name, cell in order.typed.items() if name != replaced},
        )
