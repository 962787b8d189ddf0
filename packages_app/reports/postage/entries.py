"""Read bought labels as the report sees them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.utils import timezone

from labels.chunking import chunked
from labels.models import Attempt, CallKind, Label, Outcome, Provider, Status, Step, Void
from packages_app.models import PostageEntry

Kind = PostageEntry.Kind
FREE_CALLS = (CallKind.DRAFT, CallKind.LOOK_UP)  # These can succeed and still bring no label.
FIELDS = (
    *("pk", "reference", "tracking_number", "bought_at", "status", "step", "test", "pay_on_use", "price", "currency"),
    *("provider", "carrier", "service", "package__order__source", "package__sender", "package__created_by"),
    *("is_refunded", "had_failure", "was_answered"),
)


class Reading(NamedTuple):
    entry: PostageEntry  # As the label is now. It is not saved.
    counted: PostageEntry | None  # As the totals have it.
    bought_at: datetime
    reference: str
    tracking_number: str
    provider: str


def refunded() -> Exists:
    """For a query of labels or of their entries."""
    return Exists(Void.objects.filter(label=OuterRef("pk"), spare=False, state=Void.State.DONE))


def read(label_ids: Sequence[int]) -> Iterator[Reading]:
    """Labels that are not bought are left out."""
    if not label_ids:
        return
    providers, zone = Provider.objects.in_bulk(), timezone.get_default_timezone()
    selling = {pk for pk, provider in providers.items() if provider.sells_postage}
    calls = Attempt.objects.filter(label=OuterRef("pk"))
    labels = Label.objects.annotate(
        is_refunded=refunded(),
        had_failure=Exists(calls.exclude(outcome__in=[Outcome.DONE, Outcome.REFUSED]).exclude(url="")),
        was_answered=Exists(calls.filter(outcome=Outcome.DONE).exclude(call__in=FREE_CALLS, tracking_number="")),
    )
    for ids in chunked(label_ids):
        stored = PostageEntry.objects.in_bulk(ids)
        for row in labels.filter(pk__in=ids).order_by("pk").values_list(*FIELDS, named=True):
            if row.bought_at is None:
                continue
            counted, provider = stored.get(row.pk), providers[row.provider].name
            is_free = row.price is None and row.provider not in selling
            kind = Kind.NOT_POSTAGE if is_free else Kind.UNUSED_RETURN if row.pay_on_use else Kind.POSTAGE
            is_voided, carrier = row.status == Status.VOIDED, row.carrier or provider
            is_rescued = row.step == Step.STORED and row.had_failure and row.was_answered
            entry = PostageEntry(
                label_id=row.pk,
                day=row.bought_at.astimezone(zone).date(),
                test=row.test,
                kind=kind,
                cents=None if row.price is None else int(row.price * 100),
                currency="" if row.price is None else row.currency,
                voided=is_voided,
                awaits_refund=is_voided and kind == Kind.POSTAGE and not row.is_refunded,
                rescued=is_rescued or bool(counted and counted.rescued),  # Retention deletes old calls.
                carrier=carrier,
                service=f"{carrier} {row.service}".strip(),
                shop=row.package__order__source or "",
                sender=str(row.package__sender or ""),
                person=row.package__created_by or "",
            )
            yield Reading(entry, counted, row.bought_at, row.reference, row.tracking_number, provider)
