"""Decide whether each row is bought, needs a fix or is skipped. The preview and the batch share this code."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from labels.chunking import chunked
from labels.models import Provider, Status
from labels.shipment import Address, Shipment
from packages_app.models import Batch, MissingPackage, Package, Sender
from packages_app.models.package import LIVE, search_key
from packages_app.orders.rows import Row
from packages_app.packages import customs, duplicates
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import validate_shipment

DUPLICATE_WINDOW = timedelta(days=2)  # After this, the same recipient with no reference is a new order.

RecipientKey = tuple[str, ...]  # Name, street and postcode, as they are searched.


class RowAction(StrEnum):
    BUY = "buy"
    FIX = "fix"
    SKIP = "skip"


@dataclass(slots=True)
class CheckedRow:
    row: Row
    provider: Provider
    shipment: Shipment  # Fit to buy only where there are no problems.
    problems: dict[str, str]
    reason: str = ""  # Why it is left out.
    earlier_id: int | None = None
    supersedes: list[int] = field(default_factory=list)  # Bad rows of an earlier upload that this one corrects.

    @property
    def recipient(self) -> Address:
        return self.shipment.recipient

    @property
    def action(self) -> RowAction:
        return RowAction.SKIP if self.reason else RowAction.FIX if self.problems else RowAction.BUY

    def as_previewed(self) -> Row:
        """The row with its previewed outcome, so that it is not bought if its duplicate is voided meanwhile."""
        return replace(self.row, problems=self.problems, skip_reason=self.reason, earlier_id=self.earlier_id)


class _Earlier(NamedTuple):
    recipient_key: RecipientKey
    has_label: bool
    package_id: int | None
    row: int | None = None
    weight_g: int | None = None
    invalid_parts: tuple[bool, ...] = ()  # For each part of the recipient key.
    missing: MissingPackage | None = None


def check(rows: Sequence[Row], provider: Provider, sender: Sender) -> list[CheckedRow]:
    checked = validate(rows, provider, sender)
    mark_duplicates(checked)
    return checked


def validate(rows: Sequence[Row], provider: Provider, sender: Sender) -> list[CheckedRow]:
    others = Provider.objects.in_bulk({row.provider_id for row in rows if row.provider_id})
    checked = []
    for row in rows:
        own_provider = others[row.provider_id] if row.provider_id else provider
        shipment, problems = validate_shipment(_with_customs(row, sender), sender, own_provider)
        checked.append(CheckedRow(row, own_provider, shipment, problems | row.problems, earlier_id=row.earlier_id))
    return checked


def _with_customs(row: Row, sender: Sender) -> ShipmentInput:
    given = row.shipment_input
    if given.customs or not row.items:
        return given
    return replace(given, customs=customs.draft_from_items(row.items, weight_g=given.weight_g, sender=sender))


def mark_duplicates(checked: Sequence[CheckedRow], batch: Batch | None = None) -> None:
    """Give `batch` when these are only some of its rows."""
    to_check = [each for each in checked if not each.row.allow_duplicate]
    _mark_by_reference([each for each in to_check if each.shipment.reference])
    if unreferenced := [each for each in to_check if not each.shipment.reference]:
        _mark_by_recipient(unreferenced, _recent(unreferenced, batch))


def _mark_by_reference(checked: Sequence[CheckedRow]) -> None:
    known = defaultdict(list)
    for use in duplicates.uses_of(each.shipment.reference for each in checked):
        known[use.reference].append(
            _Earlier(_recipient_key(Address(**use.recipient_fields)), use.takes_reference, use.pk, missing=use.missing)
        )
    for each in checked:
        recipient_key, earlier_ones = _recipient_key(each.recipient), known[each.shipment.reference]
        if earlier_ones:
            _compare(each, recipient_key, earlier_ones)
        if each.action != RowAction.SKIP:
            earlier_ones.append(_Earlier(recipient_key, each.action == RowAction.BUY, None, each.row.number))


def _compare(each: CheckedRow, recipient_key: RecipientKey, earlier_ones: list[_Earlier]) -> None:
    # A package that never got a label does not block its own correction.
    conflicts = [earlier for earlier in earlier_ones if not earlier.missing and (earlier.has_label or each.problems)]
    if same := next((one for one in conflicts if one.recipient_key == recipient_key), None):
        each.earlier_id, each.reason = same.package_id, _("Already registered %(where)s.") % {"where": _where(same)}
    elif other := next((earlier for earlier in conflicts if earlier.has_label), None):
        each.earlier_id = other.package_id
        message = _("This reference is already registered %(where)s, for another recipient.")
        each.problems["duplicate"] = message % {"where": _where(other)}
    elif missing := next((earlier.missing for earlier in earlier_ones if earlier.missing), None):
        each.problems["duplicate"] = missing.notice
    elif not each.problems:
        each.supersedes = [
            one.package_id for one in earlier_ones if one.package_id and one.recipient_key[0] == recipient_key[0]
        ]


def _mark_by_recipient(unreferenced: Sequence[CheckedRow], recent: Sequence[_Earlier]) -> None:
    """An earlier package accounts for one row only, so two rows to one recipient are two parcels."""
    message = _("Has no reference, and package %(number)s was just registered for this recipient.")
    rows = [(each, _recipient_key(each.recipient)) for each in unreferenced]
    unmatched = {one.package_id: one for one in recent}
    # The likeliest pairs first, so that of two rows to one recipient the new one is bought.
    for by_weight, has_label in itertools.product((True, False), repeat=2):
        matches = defaultdict(list)
        for one in unmatched.values():
            if one.has_label == has_label:
                matches[one.recipient_key, by_weight and one.weight_g].append(one.package_id)
        for each, recipient_key in rows if matches else ():
            ids = matches.get((recipient_key, by_weight and each.shipment.weight_g))
            if ids and not each.reason and (has_label or each.problems):
                each.earlier_id = unmatched.pop(ids.pop()).package_id
                each.reason = message % {"number": each.earlier_id}
    _mark_corrections(
        [row for row in rows if not row[0].reason], [one for one in unmatched.values() if not one.has_label]
    )


def _mark_corrections(rows: Sequence[tuple[CheckedRow, RecipientKey]], bad_rows: Sequence[_Earlier]) -> None:
    """A correction differs from the invalid row's recipient only in the parts that were invalid."""

    def valid_parts(recipient_key: RecipientKey, invalid_parts: tuple[bool, ...]) -> tuple[str | None, ...]:
        return tuple(
            None if is_invalid else part for part, is_invalid in zip(recipient_key, invalid_parts, strict=True)
        )

    waiting = defaultdict(list)
    for one in bad_rows:
        if one.package_id and any(parts := valid_parts(one.recipient_key, one.invalid_parts)):
            waiting[parts].append(one.package_id)
    for invalid_parts in sorted({one.invalid_parts for one in bad_rows}, key=sum):
        for each, recipient_key in rows:
            if not each.supersedes and (ids := waiting.get(valid_parts(recipient_key, invalid_parts))):
                each.supersedes = [ids.pop()]


def _recent(unreferenced: Sequence[CheckedRow], batch: Batch | None) -> list[_Earlier]:
    """Other batches' packages without a reference that no row of this one has accounted for, newest first."""
    with_invalid_name = Package.objects.filter(status=Status.NEEDS_ATTENTION, problems__has_key="recipient.name")
    columns = ("pk", "batch_id", "status", "recipient_fields", "label_id", "weight_g", "problems")
    found = {}
    for packages in (
        *_packages_matching("search_name", (each.recipient.name for each in unreferenced)),
        with_invalid_name,
    ):
        recent = packages.filter(reference="", created_at__gt=timezone.now() - DUPLICATE_WINDOW)
        if batch:
            recent = recent.exclude(batch=batch).exclude(pk__in=batch.skipped.exclude(earlier=None).values("earlier"))
        for pk, batch_id, status, recipient, label_id, weight_g, problems in recent.values_list(*columns):
            if batch_id and status in LIVE:
                invalid_parts = tuple(f"recipient.{part}" in problems for part in ("name", "street1", "postal_code"))
                found[pk] = _Earlier(
                    _recipient_key(Address(**recipient)), label_id is not None, pk, None, weight_g, invalid_parts
                )
    return [found[pk] for pk in sorted(found, reverse=True)]


def _packages_matching(search_column: str, texts: Iterable[str]) -> Iterator[QuerySet[Package]]:
    """Callers filter by status in Python, or the database may use the status index instead of this column's."""
    keys = list(set(map(search_key, texts)))
    for chunk in chunked(keys):
        yield Package.objects.filter(is_return=False, **{f"{search_column}__in": chunk})


def _recipient_key(address: Address) -> RecipientKey:
    return tuple(map(search_key, (address.name or address.company, address.street1, address.postal_code)))


def _where(earlier: _Earlier) -> str:
    if earlier.package_id:
        return _("as package %(number)s") % {"number": earlier.package_id}
    return _("in row %(number)s") % {"number": earlier.row}
