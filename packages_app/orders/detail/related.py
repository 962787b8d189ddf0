"""Other orders and packages that a person should see beside this order."""

from packages_app.common.fields import whole_number
from packages_app.models import Order, OrderReason, OrderStatus, Package
from packages_app.models.order import customer_key
from packages_app.models.package import LIVE
from packages_app.orders.actions import MAX_COMBINED
from packages_app.orders.identity import is_same_destination

MOST_SHOWN = 5
MOST_COMPARED = 200


def possible_duplicates(order: Order) -> list[Order | Package]:
    if order.status != OrderStatus.ON_HOLD:
        return []
    if order.reason == OrderReason.POSSIBLE_DUPLICATE:
        return list(Order.objects.filter(pk=whole_number(order.reason_note) or 0))
    if order.reason != OrderReason.REFERENCE_TAKEN:
        return []
    orders = Order.objects.filter(match_reference=order.match_reference).exclude(pk=order.pk)
    packages = Package.objects.with_reference(order.reference).filter(order=None, status__in=LIVE)
    return [*orders.order_by("-pk")[:MOST_SHOWN], *packages.order_by("-pk")[:MOST_SHOWN]]


def to_same_address(order: Order) -> list[Order]:
    """The open orders that could go in its box."""
    if order.status != OrderStatus.OPEN or order.combined_into_id or order.erased_at:
        return []
    recipient = order.details.recipient
    namesakes = Order.objects.filter(match_name__in={order.match_name, customer_key(recipient)[0]}, combined_into=None)
    # Excluding the other statuses keeps the planner on the index of names.
    others = namesakes.exclude(status__in=set(OrderStatus) - {OrderStatus.OPEN}).exclude(pk=order.pk)
    latest = others.filter(erased_at=None).order_by("-created_at")[:MOST_COMPARED]
    return [other for other in latest if is_same_destination(other.details.recipient, recipient)][: MAX_COMBINED - 1]
