"""What will become of each row. The preview and the real run both ask here, so they agree."""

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
from packages_app.models import Batch, Package, Sender
from packages_app.models.package import LIVE, search_key
from packages_app.orders.rows import Row
from packages_app.packages import customs, duplicates
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import validate_shipment

RECENT = timedelta(days=2)  # Past this, the same recipient with no reference is taken for a new order.

Who = tuple[str, ...]  # Name, street and postcode, as they are searched.


class Fate(StrEnum):
    BUY = "buy"
    FIX = "fix"
    SKIP = "skip"


@dataclass(slots=True)
class Checked:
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
    def fate(self) -> Fate:
        return Fate.SKIP if self.reason else Fate.FIX if self.problems else Fate.BUY

    def as_shown(self) -> Row:
        """A row that stays unbought if it is so now, even if its twin is voided before it is stored."""
        return replace(self.row, problems=self.problems, left_out_because=self.reason, earlier_id=self.earlier_id)


class _Earlier(NamedTuple):
    who: Who
    has_label: bool
    package_id: int | None
    row: int | None = None
    weight_g: int | None = None
    at_fault: tuple[bool, ...] = ()  # For each part of `who`.


def check(rows: Sequence[Row], provider: Provider, sender: Sender) -> list[Checked]:
    checked = validate(rows, provider, sender)
    mark_repeats(checked)
    return checked


def validate(rows: Sequence[Row], provider: Provider, sender: Sender) -> list[Checked]:
    others = Provider.objects.in_bulk({row.provider_id for row in rows if row.provider_id})
    checked = []
    for row in rows:
        own_provider = others[row.provider_id] if row.provider_id else provider
        shipment, problems = validate_shipment(_declared(row, sender), sender, own_provider)
        checked.append(Checked(row, own_provider, shipment, problems | row.problems, earlier_id=row.earlier_id))
    return checked


def _declared(row: Row, sender: Sender) -> ShipmentInput:
    given = row.shipment_input
    if given.customs or not row.items:
        return given
    return replace(given, customs=customs.draft_from_items(row.items, weight_g=given.weight_g, sender=sender))


def mark_repeats(checked: Sequence[Checked], batch: Batch | None = None) -> None:
    """Give `batch` when these are only some of its rows."""
    open_rows = [each for each in checked if not each.row.allow_duplicate]
    _mark_by_reference([each for each in open_rows if each.shipment.reference])
    if nameless := [each for each in open_rows if not each.shipment.reference]:
        _mark_by_recipient(nameless, _recent(nameless, batch))


def _mark_by_reference(checked: Sequence[Checked]) -> None:
    known = defaultdict(list)
    for use in duplicates.uses_of(each.shipment.reference for each in checked):
        known[use.reference].append(_Earlier(_who(Address(**use.recipient_fields)), use.takes_reference, use.pk))
    for each in checked:
        who, earlier_ones = _who(each.recipient), known[each.shipment.reference]
        if earlier_ones:
            _compare(each, who, earlier_ones)
        if each.fate != Fate.SKIP:
            earlier_ones.append(_Earlier(who, each.fate == Fate.BUY, None, each.row.number))


def _compare(each: Checked, who: Who, earlier_ones: list[_Earlier]) -> None:
    # A row that never got a label is no obstacle to its own correction.
    rivals = [earlier for earlier in earlier_ones if earlier.has_label or each.problems]
    if same := next((one for one in rivals if one.who == who), None):
        each.earlier_id, each.reason = same.package_id, _("Already registered %(where)s.") % {"where": _where(same)}
    elif other := next((earlier for earlier in rivals if earlier.has_label), None):
        each.earlier_id = other.package_id
        words = _("This reference is already registered %(where)s, for another recipient.")
        each.problems["duplicate"] = words % {"where": _where(other)}
    elif not each.problems:
        each.supersedes = [one.package_id for one in earlier_ones if one.package_id and one.who[0] == who[0]]


def _mark_by_recipient(nameless: Sequence[Checked], recent: Sequence[_Earlier]) -> None:
    """An earlier package accounts for one row only, so two rows to one recipient are two parcels."""
    words = _("Has no reference, and package %(number)s was just registered for this recipient.")
    rows = [(each, _who(each.recipient)) for each in nameless]
    free = {one.package_id: one for one in recent}
    # The likeliest pairs first, so that of two rows to one recipient the new one is bought.
    for by_weight, has_label in itertools.product((True, False), repeat=2):
        twins = defaultdict(list)
        for one in free.values():
            if one.has_label == has_label:
                twins[one.who, by_weight and one.weight_g].append(one.package_id)
        for each, who in rows if twins else ():
            ids = twins.get((who, by_weight and each.shipment.weight_g))
            if ids and not each.reason and (has_label or each.problems):
                each.earlier_id = free.pop(ids.pop()).package_id
                each.reason = words % {"number": each.earlier_id}
    _mark_corrections([row for row in rows if not row[0].reason], [one for one in free.values() if not one.has_label])


def _mark_corrections(rows: Sequence[tuple[Checked, Who]], bad_rows: Sequence[_Earlier]) -> None:
    """A correction differs from its bad row's recipient only in what was at fault."""

    def sound(who: Who, at_fault: tuple[bool, ...]) -> tuple[str | None, ...]:
        return tuple(None if faulty else part for part, faulty in zip(who, at_fault, strict=True))

    waiting = defaultdict(list)
    for one in bad_rows:
        if one.package_id and any(parts := sound(one.who, one.at_fault)):
            waiting[parts].append(one.package_id)
    for at_fault in sorted({one.at_fault for one in bad_rows}, key=sum):
        for each, who in rows:
            if not each.supersedes and (ids := waiting.get(sound(who, at_fault))):
                each.supersedes = [ids.pop()]


def _recent(nameless: Sequence[Checked], batch: Batch | None) -> list[_Earlier]:
    """Other batches' packages without a reference that no row of this one has accounted for, newest first."""
    misnamed = Package.objects.filter(status=Status.NEEDS_ATTENTION, problems__has_key="recipient.name")
    columns = ("pk", "batch_id", "status", "recipient_fields", "label_id", "weight_g", "problems")
    found = {}
    for packages in (*_having("search_name", (each.recipient.name for each in nameless)), misnamed):
        recent = packages.filter(reference="", created_at__gt=timezone.now() - RECENT)
        if batch:
            recent = recent.exclude(batch=batch).exclude(pk__in=batch.skipped.exclude(earlier=None).values("earlier"))
        for pk, batch_id, status, recipient, label_id, weight_g, problems in recent.values_list(*columns):
            if batch_id and status in LIVE:
                at_fault = tuple(f"recipient.{part}" in problems for part in ("name", "street1", "postal_code"))
                found[pk] = _Earlier(_who(Address(**recipient)), label_id is not None, pk, None, weight_g, at_fault)
    return [found[pk] for pk in sorted(found, reverse=True)]


def _having(search_column: str, texts: Iterable[str]) -> Iterator[QuerySet[Package]]:
    """Callers check the status themselves, lest the database choose its index over this column's."""
    keys = list(set(map(search_key, texts)))
    for chunk in chunked(keys):
        yield Package.objects.filter(is_return=False, **{f"{search_column}__in": chunk})


def _who(address: Address) -> Who:
    return tuple(map(search_key, (address.name or address.company, address.street1, address.postal_code)))


def _where(earlier: _Earlier) -> str:
    if earlier.package_id:
        return _("as package %(number)s") % {"number": earlier.package_id}
    return _("in row %(number)s") % {"number": earlier.row}
