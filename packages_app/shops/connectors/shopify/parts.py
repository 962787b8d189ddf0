"""Dividing a Shopify order into the parts that are Labelkeep's orders.

Fulfillment orders come and go: an upsell adds one, and a hold or a cancelled fulfillment moves lines to a new one. So a
part is everything that an order has to send from one location. A fulfillment there ends the part, and whatever is left
over becomes the next one.
"""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from packages_app.shops.connectors.shopify.replies import Fulfillment, FulfillmentOrder, Line, Order, number_in

NOT_SHIPPED_METHODS = ("PICK_UP", "RETAIL", "NONE")
READY_STATUSES = ("OPEN", "IN_PROGRESS")
HELD_STATUSES = ("ON_HOLD", "SCHEDULED")


@dataclass(frozen=True, slots=True)
class PartId:
    order: int
    location: int
    position: int  # How many fulfillments from this location come before it.
    created_on: date  # Shopify hides an old order just as it does a deleted one, and only this tells them apart.

    def __str__(self) -> str:
        return f"{self.order}/{self.location}/{self.position}/{self.created_on}"

    @classmethod
    def parse(cls, text: str) -> Self:
        order, location, position, created_on = text.split("/")
        return cls(int(order), int(location), int(position), date.fromisoformat(created_on))

    @property
    def earlier(self) -> list[Self]:
        return [replace(self, position=position) for position in range(self.position)]

    @property
    def order_id(self) -> str:
        return f"gid://shopify/Order/{self.order}"


@dataclass(frozen=True, slots=True)
class Part:
    id: PartId
    order: Order

    @property
    def fulfillments(self) -> list[Fulfillment]:
        """All that stand at its location, oldest first."""
        return _fulfillments_at(self.order, self.id.location)

    @property
    def fulfillment(self) -> Fulfillment | None:
        """The one that ended this part."""
        return next(iter(self.fulfillments[self.id.position :]), None)

    @property
    def ready(self) -> list[FulfillmentOrder]:
        """An open one that we may not fulfill belongs to a fulfillment service."""
        return [
            each
            for each in self._with_status(READY_STATUSES)
            if any(supported.action == "CREATE_FULFILLMENT" for supported in each.supported_actions)
        ]

    @property
    def held(self) -> list[FulfillmentOrder]:
        return self._with_status(HELD_STATUSES)

    def _with_status(self, statuses: tuple[str, ...]) -> list[FulfillmentOrder]:
        return [
            each
            for each in self.order.fulfillment_orders.nodes
            if each.status in statuses
            and number_in(each.location_id) == self.id.location
            and each.method_type not in NOT_SHIPPED_METHODS
            and lines_to_ship(each)
        ]


def lines_to_ship(fulfillment_order: FulfillmentOrder) -> list[Line]:
    return [line for line in fulfillment_order.line_items.nodes if line.requires_shipping and line.remaining_quantity]


def open_parts(order: Order) -> list[Part]:
    return [part for part in _last_parts(order) if part.ready or part.held]


def all_parts(order: Order) -> list[Part]:
    return [Part(each, order) for last in _last_parts(order) for each in (*last.id.earlier, last.id)]


def _last_parts(order: Order) -> list[Part]:
    return [
        Part(PartId(number_in(order.id), place, len(_fulfillments_at(order, place)), order.created_at.date()), order)
        for place in sorted({number_in(each.location_id) for each in order.fulfillment_orders.nodes})
    ]


def _fulfillments_at(order: Order, location: int) -> list[Fulfillment]:
    found = (each for each in order.fulfillments if each.stands and each.requires_shipping)
    return sorted(
        (each for each in found if number_in(each.location_id) == location), key=lambda each: number_in(each.id)
    )
