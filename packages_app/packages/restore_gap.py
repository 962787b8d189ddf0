"""After a restore with no complete list of what it lost, whatever may repeat a lost package waits for a person."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from django.utils import timezone

from labels.models import Label, RestorePause
from labels.purchase import restoring
from packages_app.models import MissingPackage, Order, Package, RestoreGap
from packages_app.models.order import FILE
from packages_app.packages.duplicates import LOST_RECIPIENT_HELD_FOR

FILE_TIME_MARGIN = timedelta(days=1)  # A file's times may be in another time zone.


class GapCheck:
    def __init__(self, gap: RestoreGap) -> None:
        self.gap = gap

    def may_be_lost(self, reference: str) -> bool:
        """For a package or order that has no date. Only the list could show that it is new."""
        return self.gap.is_open or (not reference and self._lists_anonymous_sale)

    def may_repeat(self, order: Order) -> bool:
        """An older order is held even once the gap is closed, since an export names only one order of each box."""
        ordered_at = order.details.ordered_at
        if ordered_at and ordered_at <= self.gap.until:
            return True
        margin = FILE_TIME_MARGIN if order.source == FILE else timedelta()
        is_new = ordered_at is not None and ordered_at > self.gap.until + margin
        return not is_new and self.may_be_lost(order.reference)

    @cached_property
    def _lists_anonymous_sale(self) -> bool:
        """An export gives no recipient, so a sale with no reference could be any package that has none."""
        recent = MissingPackage.objects.filter(reference="", listed_at__gt=timezone.now() - LOST_RECIPIENT_HELD_FOR)
        return recent.filter(takes_reference=True, search_name="", search_company="", erased_at=None).exists()


def orders_that_may_repeat(orders: Sequence[Order]) -> list[Order]:
    gap = RestoreGap.latest() if orders else None
    return list(filter(GapCheck(gap).may_repeat, orders)) if gap else []


def hold_if_it_may_repeat(boxes: Sequence[Package]) -> None:
    """Call in the transaction that stores them. While buying is paused, confirming the restore decides instead."""
    gap = RestoreGap.latest()
    if gap and GapCheck(gap).may_be_lost(boxes[0].reference) and not RestorePause.objects.exists():
        restoring.put_in_doubt(Label.objects.filter(package__in=boxes), gap.since, ask=False)
        for box in boxes:
            box.refresh_from_db()
