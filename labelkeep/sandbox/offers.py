"""The carrier's made-up rates and tracking events."""

import math
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from labelkeep.sandbox.ledger import Sale

CARRIER = "Sandbox Post"

# service, base price and price of each started kilogram in cents, days
SERVICES = (("Ground", 540, 85, 5), ("Priority", 890, 140, 2), ("Express", 2150, 310, 1))

# A whole journey takes five minutes, so that it can be watched.
JOURNEY = (
    (timedelta(0), "pre_transit", "Label created", "sender"),
    (timedelta(minutes=1), "in_transit", "Picked up", "sender"),
    (timedelta(minutes=3), "out_for_delivery", "Out for delivery", "recipient"),
    (timedelta(minutes=5), "delivered", "Delivered", "recipient"),
)


def price(service: str, weight_g: float, factor: Decimal) -> Decimal:
    """A service that is not on the list costs as much as the first one."""
    _, base, each, _ = next((offer for offer in SERVICES if offer[0].casefold() == service.casefold()), SERVICES[0])
    return round((base + each * math.ceil(weight_g / 1000)) * factor / 100, 2)


def rates(weight_g: float, factor: Decimal = Decimal(1)) -> dict[str, Any]:
    return {
        "rates": [
            {
                "carrier": CARRIER,
                "service": service,
                "amount": str(price(service, weight_g, factor)),
                "currency": "USD",
                "days": days,
            }
            for service, _, _, days in SERVICES
        ]
    }


def tracking(sale: Sale) -> dict[str, Any]:
    age = timedelta(0) if sale.voided else max(datetime.now(UTC) - sale.at, timedelta(0))
    reached = [stage for stage in JOURNEY if stage[0] <= age]
    return {
        "status": "cancelled" if sale.voided else reached[-1][1],
        "events": [
            {"at": (sale.at + after).isoformat(), "description": words, "place": sale.shipment[party].get("city", "")}
            for after, _, words, party in reached
        ],
    }
