"""Finding and erasing a recipient's orders. Orders that share a box are erased together."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from labels.chunking import chunked_for_writing
from labels.models import PrintJob
from labels.printing import spool
from labels.shipment import Address
from packages_app.models import (
    Order,
    OrderPrintout,
    OrderReason,
    OrderStatus,
    OrderWord,
    Package,
    QueuedOrder,
    SkippedRow,
    UploadRow,
)
from packages_app.models.order import IN_QUEUE, search_words
from packages_app.models.order_details import OrderDetails
from packages_app.models.package import search_key
from packages_app.orders.identity import erased_customer_key
from packages_app.orders.intake.matching import DUPLICATE_WINDOW
from packages_app.orders.updating import COLUMNS, locked
from packages_app.packages.locking import lock_references
from packages_app.privacy.provider_errors import ERASED

ORDERS_PER_TRANSACTION = 200
DIGESTS_SWEPT_FOR = timedelta(days=90)  # Bounds the sweep, yet outlasts a site that was switched off.
# Every other column goes back to its default, so one that is added later is erased unless it is listed here.
KEPT = {
    *("source", "source_key", "source_state", "reference", "match_reference", "allow_duplicate"),
    *("status", "reason", "combined_into_id", "version", "follow_up_at", "created_at", "ordered_at"),
    *("weight_g", "service", "box_id", "provider_id", "sender_id"),
}
# An order that is held only because its label ended counts as finished once its packages are erased.
IS_FINISHED = ~Q(status__in=IN_QUEUE) | Q(reason__in=[OrderReason.LABEL_VOIDED, OrderReason.LABEL_CANCELLED])


def named(who: str) -> list[Order]:
    """By the whole name or company: as first imported, as the source now says, or as edited."""
    if not (key := search_key(who)):
        return []

    def names(order: Order) -> set[str]:
        addresses = order.source_details.recipient, order.details.recipient
        return {order.match_name, *(search_key(text) for each in addresses for text in (each.name, each.company))}

    likely = Order.objects.filter(Q(match_name=key) | Q(search_text__contains=key) | ~Q(edits={}), erased_at=None)
    return [order for order in likely.order_by("pk").iterator() if key in names(order)]


def erasable(orders: QuerySet[Order]) -> QuerySet[Order]:
    """An order is kept while a batch is buying it, and for as long as any of its packages is."""
    return orders.alias(box_order=Coalesce("combined_into", "pk")).filter(
        ~Exists(Package.objects.filter(order=OuterRef("box_order"), erased_at=None)),
        ~Exists(QueuedOrder.objects.filter(order=OuterRef("box_order"))),
        erased_at=None,
    )


def erase(ids: Sequence[int], *, only_finished: bool = False) -> int:
    """An order that is still in the queue is cancelled. Returns how many were erased."""
    count = 0
    for chunk in chunked_for_writing(ids, ORDERS_PER_TRANSACTION):
        with transaction.atomic():
            lock_references(exclusive=True)
            found = erasable(Order.objects.filter(IS_FINISHED if only_finished else Q(), pk__in=chunk))
            leads = {lead or pk for pk, lead in found.values_list("pk", "combined_into")}
            orders = locked(Order.objects.filter(Q(pk__in=leads) | Q(combined_into__in=leads), erased_at=None))
            for order in orders:
                Order.objects.filter(pk=order.pk).update(**_erased_columns(order))
            _erase_print_jobs(orders)
            OrderWord.objects.filter(owner__in=orders).delete()
            UploadRow.objects.filter(order__in=orders).update(change=None)
            SkippedRow.objects.filter(order__in=orders, earlier=None).update(reason=ERASED)  # It may quote a value.
        count += len(orders)
    return count


def _erase_print_jobs(orders: Sequence[Order]) -> None:
    """Slips and pick lists that have not printed yet are cancelled, since they can be printed anew."""
    jobs = PrintJob.objects.filter(pk__in=OrderPrintout.objects.filter(order__in=orders).values("job"))
    spool.drop(jobs)
    jobs.filter(state=PrintJob.State.UNSURE).update(state=PrintJob.State.DROPPED)
    jobs.update(document=None)


def _erased_columns(order: Order) -> dict[str, object]:
    now = timezone.now()
    fields = [field for field in Order._meta.concrete_fields if field.attname in set(COLUMNS) - KEPT]
    columns: dict[str, object] = {field.attname: field.get_default() for field in fields}
    columns |= {
        "source_details": OrderDetails(reference=order.reference, recipient=Address(name=ERASED)),
        "search_text": search_words([order.reference]),
        "erased_at": now,
    }
    if not order.match_reference and order.created_at > now - DUPLICATE_WINDOW:
        columns["match_street"] = erased_customer_key(order.first_customer_key)
    if order.status in IN_QUEUE:
        columns |= {"status": OrderStatus.CANCELLED, "reason": OrderReason.PERSON, "follow_up_at": None}
    return columns


def erase_older(before: datetime, limit: int) -> None:
    old = erasable(Order.objects.filter(IS_FINISHED, created_at__lt=before)).order_by("created_at")
    erase(list(old.values_list("pk", flat=True)[:limit]), only_finished=True)


def forget_digests() -> None:
    """An erased order with no reference is recognized only for as long as any other would be."""
    until = timezone.now() - DUPLICATE_WINDOW
    expired = Order.objects.filter(match_name="", created_at__range=(until - DIGESTS_SWEPT_FOR, until))
    expired.filter(erased_at__isnull=False).exclude(match_street="").update(match_street="")
