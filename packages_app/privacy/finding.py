"""Find every place that names a recipient, by the whole name or company."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils.functional import cached_property

from labels.models import Label
from labels.shipment import Address, Shipment
from packages_app.models import MissingPackage, Package
from packages_app.models.package import search_key


@dataclass(frozen=True)
class EarlierEdit:
    """A label that an edit replaced. Its package may go to someone else now."""

    label: Label

    @property
    def recipient(self) -> Address:
        return customer_of(self.label.shipment)

    @cached_property
    def package(self) -> Package | None:
        label = self.label
        while successor := Label.objects.filter(replaces=label).first():
            label = successor
        return Package.objects.filter(label=label).first()


def customer_of(shipment: Shipment) -> Address:
    return shipment.sender if shipment.is_return else shipment.recipient


def _named(who: str) -> Q:
    key = search_key(who)
    return Q(search_name=key) | Q(search_company=key) if key else Q(pk__in=[])


def packages(who: str) -> QuerySet[Package]:
    return Package.objects.filter(_named(who)).order_by("pk")


def missing_packages(who: str) -> QuerySet[MissingPackage]:
    return MissingPackage.objects.filter(_named(who)).order_by("pk")


def replaced_labels() -> QuerySet[Label]:
    # The range lets the database read the index on `replaces` and skip the labels that were never edited.
    return Label.objects.filter(pk__in=Label.objects.filter(replaces__gt=0).values("replaces"), erased_at=None)


def earlier_edits(who: str) -> list[EarlierEdit]:
    """They have no search columns, so all are read. Few labels are ever edited."""
    if not (key := search_key(who)):
        return []
    labels = replaced_labels().order_by("pk").only("frozen_shipment", "reference", "created_at").iterator()
    edits = (EarlierEdit(label) for label in labels if label.readable_shipment)
    return [edit for edit in edits if key in (search_key(edit.recipient.name), search_key(edit.recipient.company))]
