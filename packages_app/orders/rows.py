"""One row of a batch, wherever it came from, before it is checked."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from labels.items import Item
from labels.shipment import Address
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import SIZES

if TYPE_CHECKING:
    from packages_app.imports import Order


@dataclass(kw_only=True)
class Row:
    number: int
    shipment_input: ShipmentInput
    provider_id: int | None = None  # Where it is not the batch's.
    allow_duplicate: bool = False
    items: list[Item] = field(default_factory=list)
    shipping_method: str = ""
    problems: dict[str, str] = field(default_factory=dict)  # Found while reading it.
    typed: dict[str, str] = field(default_factory=dict)
    left_out_because: str = ""  # Set where a preview showed it as a repeat.
    earlier_id: int | None = None

    def to_json(self) -> dict[str, Any]:
        """The stored form of a staged row, in which the input's key is `details`."""
        data = vars(self) | {"items": [item.to_json() for item in self.items]}
        data["details"] = data.pop("shipment_input").to_json()
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        others = {name: value for name, value in data.items() if name != "details"}
        others["items"] = [Item.from_json(item) for item in data["items"]]
        return cls(shipment_input=ShipmentInput.from_json(data["details"]), **others)

    @classmethod
    def of_order(cls, order: "Order", *, weight_g: int | None, currency: str, allow_duplicate: bool = False) -> Self:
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
            problems={name: str(words) for name, words in order.problems.items() if name != replaced},
            typed={name: cell for name, cell in order.typed.items() if name != replaced},
        )
