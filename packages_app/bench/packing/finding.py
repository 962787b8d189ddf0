"""What a scanned code stands for. A number that could mean two things means neither."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone

from packages_app.models import Order, OrderStatus, Package, Product
from packages_app.models.order import IN_QUEUE, reference_key
from packages_app.packages import scanning

CANCELLED_SLIPS_LAST = timedelta(days=30)  # A cancelled order's paper may still be lying on a bench.


@dataclass(frozen=True, slots=True)
class Found:
    order: Order | None = None
    packages: list[Package] = field(default_factory=list)  # For a code that names no order.
    is_ambiguous: bool = False


def find(code: str) -> Found:
    text = scanning.bare_code(code)
    if order := scanning.order_with_code(text):
        return Found(order)
    packages, key = scanning.find(text), reference_key(text)
    if not key or any(reference_key(each.reference) != key for each in packages):  # A ticket or a tracking number.
        return Found(packages=packages)
    orders = _numbered(text, key)
    current = [order for order in orders if _may_be_on_a_bench(order)] or orders[:1]
    if len(current) != 1:
        return Found(packages=packages, is_ambiguous=bool(current))
    [order] = current
    by_hand = [each for each in packages if not each.order_id and each.is_live and not each.loaded_at]
    if order.status in IN_QUEUE and (by_hand or Product.objects.filter(sku=text).exists()):
        return Found(is_ambiguous=True)
    return Found(packages=packages) if by_hand else Found(order)


def _numbered(text: str, key: str) -> list[Order]:
    """Newest first. The index holds each number as first imported, so one that was corrected is sought in the queue."""
    orders, bare = Order.objects.select_related("combined_into"), text.lstrip("#")
    corrected = orders.filter(status__in=IN_QUEUE, reference__in=[bare, f"#{bare}", text.swapcase()])
    found = [*orders.filter(match_reference=key).order_by("-pk")[: scanning.MAX_FOUND], *corrected[:2]]
    return list(dict.fromkeys(order.lead for order in found if reference_key(order.reference) == key))


def _may_be_on_a_bench(order: Order) -> bool:
    if order.status == OrderStatus.CANCELLED:
        return order.created_at > timezone.now() - CANCELLED_SLIPS_LAST
    return order.status != OrderStatus.SHIPPED
