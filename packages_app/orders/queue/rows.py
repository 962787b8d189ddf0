"""What the list shows of each order, read with a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.utils import timezone
from django.utils.translation import gettext as _

from labels.items import Item
from labels.models import TrackingStage
from labels.money import Money, totals_by_currency
from labels.pricing.offers import Source
from labels.pricing.totals import Price
from packages_app.models import Order, OrderStatus, Package
from packages_app.models.order import IN_QUEUE
from packages_app.models.order_details import OrderDetails
from packages_app.models.package import LIVE, PackageWarning
from packages_app.orders.explaining import explain
from packages_app.orders.following import follow_ups
from packages_app.orders.identity import is_same_destination
from packages_app.orders.queue.choices import source_names
from packages_app.orders.queue.pricing import PriceCell
from packages_app.orders.queue.selection import Readiness, Selection
from packages_app.orders.resolving.checking import check, combined_with
from packages_app.orders.resolving.services import service_name
from packages_app.validation import Invalid

MAX_COMBINE_CANDIDATES = 200
MAX_ITEMS_NAMED = 12
NOT_OPEN = [status for status in OrderStatus if status != OrderStatus.OPEN]


@dataclass(slots=True)
class Row:
    order: Order
    details: OrderDetails
    combined: Sequence[Order]
    problems: dict[str, str] = field(default_factory=dict)
    warning: str = ""
    paid: list[Money] = field(default_factory=list)
    stages: list[str | None] = field(default_factory=list)  # Of its live packages that were not replaced.
    could_combine: bool = False
    source: str = ""

    @property
    def _all_details(self) -> list[OrderDetails]:
        return [self.details, *(other.details for other in self.combined)]

    @property
    def is_delivered(self) -> bool:
        return set(self.stages) == {TrackingStage.DELIVERED}

    @property
    def items(self) -> list[Item]:
        return [item for details in self._all_details for item in details.items]

    @property
    def contents(self) -> str:
        return ", ".join(f"{item.quantity} × {item.description or item.sku}" for item in self.items[:MAX_ITEMS_NAMED])

    @property
    def note(self) -> str:
        return " ".join(details.note for details in self._all_details).strip()

    @property
    def gift_message(self) -> str:
        return " ".join(details.gift_message for details in self._all_details).strip()

    @property
    def service(self) -> str:
        return service_name(self.order.service)

    @property
    def explanation(self) -> str:
        return explain(self.order)

    @property
    def is_ready(self) -> bool:
        return Readiness.of(self.order) == Readiness.READY

    @property
    def has_doubtful_address(self) -> bool:
        result = self.order.current_address_check
        return result is not None and (bool(result.changes) or not result.deliverable)

    @property
    def is_due(self) -> bool:
        ship_by = self.order.ship_by
        return self.order.status in IN_QUEUE and ship_by is not None and ship_by <= timezone.localdate()

    @property
    def age(self) -> str:
        waited = max(0, int((timezone.now() - self.order.ordered_at).total_seconds()) // 60)
        hours, days = waited // 60, waited // (60 * 24)
        text = _("%(number)s d") if days else _("%(number)s h") if hours else _("%(number)s min")
        return text % {"number": days or hours or waited}

    @property
    def price_cell(self) -> PriceCell | None:
        if self.order.quote and self.is_ready:
            return PriceCell(self.order.pk, self.order.version, Price(self.order.quote, Source.EARLIER))
        return None

    @property
    def token(self) -> str:
        return Selection.of_one(self.order).token


def refresh_stale(ids: Sequence[int]) -> bool:
    """Apply changed rules and products to these orders now. Returns whether any was waiting for that."""
    found = Order.objects.filter(pk__in=ids).values_list("pk", "status", "follow_up_at")
    stale = [pk for pk, status, follow_up_at in found if follow_up_at and status in IN_QUEUE]
    with suppress(Invalid):  # No provider or sender is left. Buy says so.
        follow_ups.refresh(stale)
    return bool(stale)


def rows_for(ids: Sequence[int]) -> list[Row]:
    found = Order.objects.select_related("box").in_bulk(ids)
    orders = [found[pk] for pk in ids if pk in found]
    combined = combined_with(orders)
    sources = source_names()
    rows = {
        order.pk: Row(order, order.details, combined.get(order.pk, ()), source=sources.get(order.source, order.source))
        for order in orders
    }
    if with_problems := [order for order in orders if order.problem_fields and order.status in IN_QUEUE]:
        with suppress(Invalid):
            for checked in check(with_problems):
                rows[checked.resolved.order.pk].problems = checked.problems
    _add_packages({pk: row for pk, row in rows.items() if row.order.has_packages})
    _mark_combinable([row for row in rows.values() if row.order.status == OrderStatus.OPEN])
    return list(rows.values())


def _add_packages(rows: dict[int, Row]) -> None:
    packages = Package.objects.filter(order__in=list(rows))
    columns = ("order", "status", "warning", "label__bought_at", "label__price", "label__currency")
    found = list(packages.values_list("pk", "replacement_for", "label__tracking__stage", *columns))
    replaced = {first for _pk, first, _stage, _order, status, *_rest in found if status in LIVE}
    for pk, _first, stage, order_id, status, warning, bought_at, price, currency in found:
        row = rows[order_id]
        if status in LIVE and pk not in replaced:
            row.stages.append(stage)
        if status in LIVE and warning:
            row.warning = str(PackageWarning(warning).label)
        if status in LIVE and bought_at and price is not None:
            row.paid = totals_by_currency([*row.paid, Money(price, currency)])


def _mark_combinable(rows: Sequence[Row]) -> None:
    # Leaving out the other statuses, rather than asking for open orders, makes the database use the index of names.
    namesakes = Order.objects.filter(match_name__in={row.order.match_name for row in rows} - {""})
    namesakes = namesakes.exclude(status__in=NOT_OPEN).filter(
        combined_into=None, match_postcode__in={row.order.match_postcode for row in rows}
    )
    by_customer = defaultdict(list)
    for order in namesakes[:MAX_COMBINE_CANDIDATES]:
        by_customer[order.first_customer_key].append(order)
    for row in rows:
        others = [other for other in by_customer[row.order.first_customer_key] if other.pk != row.order.pk]
        row.could_combine = any(
            is_same_destination(row.details.recipient, other.details.recipient) for other in others[:3]
        )
