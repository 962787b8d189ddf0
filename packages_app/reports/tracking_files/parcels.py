"""The parcels that a shop may be told of, read a chunk at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import Q, QuerySet
from django.utils import timezone

from labels.carriers import tracking_link
from labels.chunking import chunked
from labels.items import Item
from labels.models import Status
from packages_app.imports import SourceState
from packages_app.models import Order, Package
from packages_app.orders.statuses import source_state

NOT_SHIPPED = (SourceState.CANCELLED, SourceState.NOTHING_TO_SHIP)
FIELDS = (
    *("order", "reference", "items", "piece", "pieces", "loaded__handover__closed_at", "label__bought_at"),
    *("label__tracking_number", "label__tracking_url", "label__carrier", "label__service", "label__provider__name"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Parcel:
    """One box, as one order sees it. A box of combined orders gives a parcel for each."""

    reference: str
    items: Sequence[Item]  # Of the whole order, since nothing says which item is in which box.
    piece: int
    pieces: int
    tracking_number: str
    tracking_url: str
    carrier: str
    service: str
    provider: str
    ship_date: date


def reportable(packages: QuerySet[Package]) -> QuerySet[Package]:
    """A shop tells the buyer of whatever it is given, so it gets only real labels that are going to the buyer."""
    not_ready = [each for each in Status if each != Status.READY]  # Keeps the database off the status index.
    return packages.filter(~Q(status__in=not_ready), warning="", is_return=False, label__test=False)


def parcels_of(package_ids: Sequence[int]) -> Iterator[Parcel]:
    for ids in chunked(package_ids):
        rows = list(reportable(Package.objects.filter(pk__in=ids)).order_by("pk").values_list(*FIELDS, named=True))
        combined = _combined_orders([row.order for row in rows if row.order])
        for row in rows:
            number, carrier = row.label__tracking_number, row.label__carrier
            for reference, items in combined.get(row.order, [(row.reference, row.items)]):
                yield Parcel(
                    reference=reference,
                    items=items,
                    piece=row.piece,
                    pieces=row.pieces,
                    tracking_number=number,
                    tracking_url=tracking_link(row.label__tracking_url, carrier, number, test=False),
                    carrier=carrier,
                    service=row.label__service,
                    provider=row.label__provider__name,
                    ship_date=timezone.localdate(row.loaded__handover__closed_at or row.label__bought_at),
                )


def _combined_orders(order_ids: Sequence[int]) -> dict[int, list[tuple[str, Sequence[Item]]]]:
    """By the id of an order that shares its box: the reference and items of each order in that box."""
    others = list(Order.objects.filter(combined_into__in=order_ids).order_by("pk"))
    leads = Order.objects.filter(pk__in={each.combined_into_id for each in others})
    found = defaultdict[int, list[tuple[str, Sequence[Item]]]](list)
    for order in (*leads, *others):
        in_box = found[order.combined_into_id or order.pk]
        if source_state(order) not in NOT_SHIPPED:
            in_box.append((order.reference, order.details.items))
    return found
