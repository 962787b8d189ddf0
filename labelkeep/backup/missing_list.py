"""The list of what a restore lost: storing it, downloading it, and reading a downloaded one back."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from django.db.models import QuerySet

from labelkeep.backup.models import Restore
from labelkeep.status.provider_export import Matches
from labels.chunking import chunked, chunked_for_writing
from labels.models import Label, Provider, Status
from labels.providers.base import Purchase
from labels.providers.connection import storable
from labels.purchase import endings
from labels.purchase.endings import Ending
from packages_app.common.spreadsheets import as_text
from packages_app.models import MissingPackage
from packages_app.models.order import reference_key

ADDRESS = ["name", "company", "street1", "number", "street2", "city", "state", "postal_code", "country"]
HEADER = ["change", "package", "reference", "status", "provider", "tracking_number", "label_url", "weight_g", *ADDRESS]


def store(restore: Restore, listed: Sequence[MissingPackage]) -> None:
    """One whose label a package here has needs no reference of its own, and so is free again once that is voided."""
    for chunk in chunked(listed):
        labels = Label.objects.filter(reference__in={each.reference for each in chunk}, package__isnull=False)
        here = set(labels.values_list("reference", "tracking_number"))
        for each in chunk:
            each.restore_number = restore.pk
            each.match_reference = reference_key(each.reference)
            is_here = (each.reference, each.tracking_number) in here
            if is_here and (each.tracking_number or each.change != MissingPackage.Change.REGISTERED):
                each.takes_reference = False
        MissingPackage.objects.bulk_create(chunk)


def not_listed(sales: Iterable[tuple[str, str]], in_doubt: QuerySet[Label]) -> list[tuple[str, str]]:
    """Of these references and tracking numbers, those that neither a list nor a label in doubt accounts for."""
    listed = set(MissingPackage.objects.values_list("tracking_number", flat=True))
    doubtful = set(in_doubt.values_list("reference", flat=True)) - {""}
    return [(reference, number) for reference, number in sales if number not in listed and reference not in doubtful]


def add_sales(restore: Restore, sales: Iterable[tuple[str, str]]) -> None:
    """Where the replaced database could not be read, a provider's export is the only record of the lost packages."""
    for chunk in chunked_for_writing(sales):
        sold = [
            MissingPackage(
                change=MissingPackage.Change.REGISTERED,
                status=Status.READY,
                reference=reference,
                tracking_number=number,
                takes_reference=True,
            )
            for reference, number in chunk
        ]
        store(restore, sold)


def of(restore: Restore) -> QuerySet[MissingPackage]:
    return MissingPackage.objects.filter(restore_number=restore.pk).order_by("pk")


def write_csv(restore: Restore, file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(HEADER)
    for each in of(restore).iterator():
        cells = [each.change, each.package_number, each.reference, each.status, each.provider_name]
        cells += [each.tracking_number, each.label_url, each.weight_g, *map(each.recipient_fields.get, ADDRESS)]
        writer.writerow(as_text(str(cell or "")) for cell in cells)


class ListedLabel(NamedTuple):
    """What an uploaded list says of a label in doubt that a provider's export could not."""

    label_id: int
    status: str
    provider_name: str
    tracking_number: str

    @property
    def has_ended(self) -> bool:
        return self.status in (Status.CANCELLED, Status.VOIDED)

    @property
    def voided_purchase(self) -> Purchase | None:
        is_known = self.status == Status.VOIDED and self.tracking_number
        return Purchase(tracking_number=self.tracking_number) if is_known else None


def read(content: bytes, in_doubt: QuerySet[Label]) -> list[ListedLabel]:
    """The labels that a restore's list shows as voided, cancelled or moved. Any other CSV file has none."""
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), restval="")
    if not {"package", "reference", "status", "provider", "tracking_number"} <= set(rows.fieldnames or ()):
        return []
    columns = in_doubt.values_list("package", "reference", "pk", "provider__name")
    doubtful = {(str(package), as_text(reference).strip()): (pk, name) for package, reference, pk, name in columns}
    names = {as_text(name).strip(): name for name in Provider.objects.values_list("name", flat=True)}
    found = []
    for row in rows:
        if label := doubtful.get((row["package"].strip(), row["reference"].strip())):
            label_id, provider_here = label
            provider = names.get(name := row["provider"].strip(), storable(name, 100)) or provider_here
            listed = ListedLabel(label_id, row["status"], provider, storable(row["tracking_number"].strip(), 100))
            if listed.has_ended or provider != provider_here:
                found.append(listed)
    return found


def withdraw(matches: Matches, listed: Sequence[ListedLabel]) -> None:
    """Take out of `matches` the labels that have ended, and those whose provider is not set up here."""
    known = set(Provider.objects.values_list("name", flat=True))
    ended = {each.label_id for each in listed if each.has_ended}
    elsewhere = {each.label_id for each in listed if each.provider_name not in known}
    withdrawn = ended | elsewhere
    matches.bought = [each for each in matches.bought if each[0] not in withdrawn]
    matches.absent = [pk for pk in matches.absent if pk not in withdrawn]
    matches.unclear = sorted((set(matches.unclear) | elsewhere) - ended)


def apply(listed: Iterable[ListedLabel], in_doubt: QuerySet[Label], actor: str) -> int:
    """Void, cancel or move those that are still in doubt. Returns how many were voided or cancelled."""
    providers = {provider.name: provider for provider in Provider.objects.all()}
    count = 0
    for chunk in chunked_for_writing(listed):
        waiting = in_doubt.filter(pk__in=[each.label_id for each in chunk])
        ids = set(waiting.values_list("pk", flat=True))
        known = {
            each.label_id: Ending(
                status=each.status,
                provider=providers.get(each.provider_name),
                provider_name=each.provider_name,
                purchase=each.voided_purchase,
            )
            for each in chunk
            if each.label_id in ids
        }
        count += sum(not label.is_unfinished for label in endings.carry_over(known, actor))
    return count
