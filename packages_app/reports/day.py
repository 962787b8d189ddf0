"""The figures that Today shows beside those of packages."""

from dataclasses import dataclass
from datetime import date

from labels.money import Money
from packages_app.models import Order, OrderStatus
from packages_app.packages.filters import CappedCount, capped_count
from packages_app.reports import deliveries
from packages_app.reports.postage.totals import totals_for


@dataclass(frozen=True, slots=True)
class Summary:
    to_ship: CappedCount
    due: CappedCount
    with_problems: CappedCount
    on_hold: CappedCount
    delivery_problems: CappedCount
    without_scan: CappedCount
    spent: list[Money]
    labels: int
    unpriced: int
    test_labels: int
    is_counted: bool

    @property
    def has_warnings(self) -> bool:
        return any((self.with_problems, self.on_hold, self.delivery_problems, self.without_scan))

    @property
    def has_orders(self) -> bool:
        return any((self.to_ship, self.on_hold))


def summary_of(day: date) -> Summary:
    orders = Order.objects.filter(combined_into=None)
    to_ship, totals = orders.filter(status=OrderStatus.OPEN), totals_for(day, day)
    by_currency, counts = totals.by_currency(test=False), totals.counts(test=False)
    return Summary(
        to_ship=capped_count(to_ship),
        due=capped_count(to_ship.filter(ship_by__lte=day)),
        with_problems=capped_count(to_ship.filter(problem_fields__gt="")),
        on_hold=capped_count(orders.filter(status=OrderStatus.ON_HOLD)),
        delivery_problems=deliveries.count_of(deliveries.label_ids(deliveries.Group.PROBLEM)),
        without_scan=deliveries.count_of(deliveries.label_ids(deliveries.Group.NO_SCAN)),
        spent=[Money(figures.spent, currency) for currency, figures in by_currency.items() if figures.charged_cents],
        labels=counts.labels,
        unpriced=counts.unpriced,
        test_labels=totals.counts(test=True).labels,
        is_counted=totals.is_complete,
    )
