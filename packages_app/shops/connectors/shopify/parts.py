"""Dividing a Shopify order into the parts that are Labelkeep's orders.

Fulfillment orders come and go: an upsell adds one, and a hold or a cancelled fulfillment moves lines to a new one. So a
part is everything that an order has to send from one location. A fulfillment there ends the part, and whatever is left
over becomes the next one. Cancelling a fulfillment opens its own part again, and the later parts stay as they are.
"""

import itertools
from collections.abc import Collection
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
    position: int  # Among the parts of this location, from 0.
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
        return list(self._by_position.values())

    @property
    def fulfillment(self) -> Fulfillment | None:
        """The one that ended this part."""
        return self._by_position.get(self.id.position)

    @property
    def is_current(self) -> bool:
        """Whatever is still to ship from its location belongs to it."""
        return self.id.position == _first_free(self._by_position)

    @property
    def precedes_a_fulfillment(self) -> bool:
        return any(position > self.id.position for position in self._by_position)

    @property
    def _by_position(self) -> dict[int, Fulfillment]:
        return _fulfillments_at(self.order, self.id.location)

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
    return [part for part in all_parts(order) if part.is_current and (part.ready or part.held)]


def all_parts(order: Order) -> list[Part]:
    return [
        Part(PartId(number_in(order.id), place, position, order.created_at.date()), order)
        for place in sorted({number_in(each.location_id) for each in order.fulfillment_orders.nodes})
        for position in range(max(_fulfillments_at(order, place), default=-1) + 2)
    ]


def _fulfillments_at(order: Order, location: int) -> dict[int, Fulfillment]:
    """Those that stand, by the position of their part. Each ended the part that was current when it was made."""
    found = (each for each in order.fulfillments if each.requires_shipping and number_in(each.location_id) == location)
    placed: list[tuple[int, Fulfillment]] = []
    for each in sorted(found, key=lambda each: number_in(each.id)):
        taken = {position for position, earlier in placed if earlier.stood_at(each.created_at)}
        placed.append((_first_free(taken), each))
    return {position: each for position, each in placed if each.stands}


def _first_free(positions: Collection[int]) -> int:
    return next(position for position in itertools.count() if position not in positions)
