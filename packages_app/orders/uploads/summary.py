"""What became of an upload's rows."""

from dataclasses import dataclass

from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet
from django.utils.translation import pgettext_lazy

from packages_app.models import Order, OrderStatus, Package, Upload, UploadRow
from packages_app.models.upload import RowOutcome

HELD = "held"
HELD_ORDERS = Order.objects.filter(status=OrderStatus.ON_HOLD).values("pk")  # A join would read every order.
KINDS = {each.value: (each.label, Q(outcome=each)) for each in RowOutcome if each != RowOutcome.LEFT_OUT} | {
    HELD: (pgettext_lazy("rows of a file", "On hold"), Q(order__in=HELD_ORDERS)),
    RowOutcome.LEFT_OUT.value: (RowOutcome.LEFT_OUT.label, Q(outcome=RowOutcome.LEFT_OUT)),
}


@dataclass(frozen=True, slots=True)
class Tally:
    kind: str
    title: str
    count: int


@dataclass(frozen=True, slots=True)
class Summary:
    tallies: list[Tally]  # An order on hold also counts as new, changed or known.
    order_id_range: tuple[int, int]


def summarize(upload: Upload) -> Summary:
    counts = upload.rows.aggregate(
        lowest=Min("order", default=0),
        highest=Max("order", default=0),
        **{each.value: Count("pk", filter=Q(outcome=each)) for each in RowOutcome},
    )
    # From the held orders, which are mostly far fewer than the rows.
    counts |= UploadRow.objects.filter(KINDS[HELD][1]).aggregate(**{HELD: Count("pk", filter=Q(upload=upload))})
    tallies = [Tally(kind, str(title), counts[kind]) for kind, (title, _rows) in KINDS.items()]
    return Summary(tallies, (counts["lowest"], counts["highest"]))


def has_labels(upload: Upload, counted: list[Tally]) -> bool:
    """Whether it holds an order that was known before and has a package."""
    if not any(each.count for each in counted if each.kind in (RowOutcome.CHANGED, RowOutcome.KNOWN)):
        return False
    packages = Package.objects.filter(order=OuterRef("order"))
    return upload.rows.exclude(outcome=RowOutcome.NEW).filter(Exists(packages)).exists()


def rows_of(upload: Upload, kind: str) -> QuerySet[UploadRow]:
    rows = upload.rows.filter(KINDS[kind][1]) if kind in KINDS else upload.rows.all()
    return rows.select_related("order").order_by("row", "ships_again")
