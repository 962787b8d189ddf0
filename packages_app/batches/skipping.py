"""What a batch says of an order that it leaves out."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from labels.chunking import chunked
from packages_app.models import Order, OrderReason, Package
from packages_app.models.package import LIVE, PackageWarning
from packages_app.orders.explaining import explain
from packages_app.orders.intake.receiving import Received


class SkipReason(NamedTuple):
    text: str
    package_id: int | None = None  # The package that the order already has.


def reasons_for(orders: Sequence[Order]) -> dict[int, SkipReason]:
    """By the order's id."""
    reasons = {order.pk: SkipReason(explain(order)) for order in orders}
    for ids in chunked(order.pk for order in orders if order.has_packages):
        packages = Package.objects.filter(order__in=ids).order_by("-piece")
        for order_id, pk, status, warning in packages.values_list("order", "pk", "status", "warning"):
            if status in LIVE:
                text = _("Already registered as package %(number)s.") % {"number": pk}
                reasons[order_id] = SkipReason(f"{text} {PackageWarning(warning).label}." if warning else text, pk)
    return reasons


def reason_without_order(received: Received) -> str:
    if received.repeats_row:
        return _("Already registered in row %(number)s.") % {"number": received.repeats_row}
    return f"{OrderReason(received.incoming.state.value).label}."
