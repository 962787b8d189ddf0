"""A box that someone asked a label for. The state of its purchase is in `labels`."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import connection, models
from django.db.models import Q
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labels.items import Item
from labels.models import Status, Tracking
from labels.models.fields import TypedJSONField
from labels.models.wide_model import WideModel
from labels.options import NO_OPTIONS, ShipmentOptions
from labels.shipment import Address, Shipment
from packages_app.models.search_word import words_of
from packages_app.validation.customs import UncheckedCustoms
from packages_app.validation.text import folded

LIVE = [Status.PENDING, Status.READY, Status.NEEDS_ATTENTION]
UNPRINTED = Q(printed_at=None, loaded_at=None)  # A loaded box counts as printed, even if printed elsewhere.
TICKET_PREFIX = "BOX"
SEARCH_KEY_LENGTH = 40
# No reply shows these, so writing them leaves `updated_at` alone.
BOOKKEEPING = {"exported_as", "fetched_at", "is_indexed"}


class PackageWarning(models.TextChoices):
    """Why a package must not be printed or shipped until a person decides."""

    CANCELLED = "cancelled_after_label", _("The order was cancelled after its label was bought")
    CHANGED = "changed_after_label", _("The order changed after its label was bought")


def search_key(text: str) -> str:
    """Letters and digits alone, so that `sao-paulo` finds `São Paulo`."""
    return folded(text)[:SEARCH_KEY_LENGTH]


def number_key(reference: str) -> str:
    """The longest run of digits (the last, on a tie), so that `1042` finds `SO-001042`."""
    return max(reversed(re.findall("[0-9]+", reference)), key=len, default="").lstrip("0")[:SEARCH_KEY_LENGTH]


def search_text(reference: str, recipient: Address, skus: Iterable[str]) -> str:
    texts = (recipient.name, recipient.company, recipient.postal_code, recipient.email, *skus)
    return "".join(f" {word}" for word in words_of(reference, texts))


def starts_with(column: str, key: str) -> Q:
    if connection.vendor == "sqlite":  # Its LIKE ignores case, and so cannot use the index.
        return Q(**{f"{column}__range": (key, f"{key}\U0010ffff")})
    return Q(**{f"{column}__startswith": key})


def _search_column() -> "models.CharField[str, str]":
    return models.CharField(max_length=SEARCH_KEY_LENGTH, db_index=True, editable=False)


class PackageQuerySet(models.QuerySet["Package"]):
    def update(self, **values: Any) -> int:
        return super().update(**values if values.keys() <= BOOKKEEPING else values | {"updated_at": Now()})

    def with_label(self) -> "PackageQuerySet":
        """Join the rows that are needed to show the label's status."""
        return self.select_related("label__provider__health", "label__tracking", "loaded__handover").defer(
            "label__tracking__scans"
        )

    def narrow_by_status(self, status: str) -> "PackageQuerySet":
        """Filter by status without using the status index for `ready`, which nearly every package is."""
        if status == Status.READY:
            return self.exclude(status__in=[other for other in Status if other != status])
        return self.filter(status=status)

    def stopped(self) -> "PackageQuerySet":
        """Those with a warning. Few have one, so the subquery keeps the database on their index."""
        return self.filter(pk__in=Package.objects.filter(warning__gt="").values("pk"))

    def with_reference(self, reference: str) -> "PackageQuerySet":
        return self.filter(search_reference=search_key(reference), reference=reference)


class Package(WideModel):
    reference = models.CharField(_("reference"), max_length=100, blank=True)
    recipient_fields = models.JSONField(_("recipient"))
    weight_g = models.PositiveIntegerField(_("weight (g)"), null=True)
    length_mm = models.PositiveIntegerField(_("length (mm)"), null=True)
    width_mm = models.PositiveIntegerField(_("width (mm)"), null=True)
    height_mm = models.PositiveIntegerField(_("height (mm)"), null=True)
    service = models.CharField(_("service"), max_length=100, blank=True, help_text=_("The one that was asked for."))
    sender = models.ForeignKey(
        "Sender", verbose_name=_("sender"), on_delete=models.PROTECT, related_name="+", db_index=False
    )
    allow_duplicate = models.BooleanField(
        _("allow duplicate"), default=False, help_text=_("Its reference may be shipped more than once.")
    )
    items = TypedJSONField(list[Item], verbose_name=_("items"), default=list, blank=True)
    metadata = models.JSONField(
        _("metadata"), default=dict, blank=True, help_text=_("An API client's own texts, by name.")
    )
    customs = TypedJSONField(
        UncheckedCustoms,
        verbose_name=_("customs"),
        null=True,
        blank=True,
        help_text=_("As declared; incomplete in a batch's bad row."),
    )
    options = TypedJSONField(
        ShipmentOptions, verbose_name=_("options"), null=True, blank=True, help_text=_("Null where it has none.")
    )
    shipping_method = models.CharField(
        _("shipping method"), max_length=200, blank=True, help_text=_("What the shop's customer chose.")
    )
    piece = models.PositiveSmallIntegerField(_("box"), default=1)
    pieces = models.PositiveSmallIntegerField(_("of boxes"), default=1)
    consignment = models.UUIDField(
        _("consignment"), null=True, editable=False, help_text=_("Shared by boxes that were registered as one.")
    )
    is_return = models.BooleanField(
        _("return"), default=False, help_text=_("From its `recipient`, back to its `sender`.")
    )
    replaces = models.ForeignKey(
        "self",
        verbose_name=_("replaces"),
        null=True,
        editable=False,
        on_delete=models.PROTECT,
        related_name="+",
        db_index=False,
        help_text=_("The cancelled or voided package that this one ships again."),
    )
    replacement_for = models.ForeignKey(
        "self",
        verbose_name=_("replacement for"),
        null=True,
        editable=False,
        on_delete=models.PROTECT,
        related_name="replacements",
        db_index=False,
        help_text=_("The lost or damaged parcel that this one makes up for. That one keeps its label."),
    )

    order = models.ForeignKey(
        "Order", verbose_name=_("order"), null=True, on_delete=models.PROTECT, related_name="packages", db_index=False
    )
    warning = models.CharField(_("warning"), max_length=30, choices=PackageWarning, blank=True)
    batch = models.ForeignKey(
        "Batch", verbose_name=_("batch"), null=True, on_delete=models.PROTECT, related_name="packages", db_index=False
    )
    row = models.PositiveIntegerField(_("row"), null=True)
    problems = models.JSONField(
        _("problems"), default=dict, blank=True, help_text=_("Why a batch's row has no label, by field.")
    )
    raw_values = models.JSONField(default=dict, blank=True, help_text="Its cells that could not be read, by field.")

    label = models.OneToOneField(
        "labels.Label", verbose_name=_("label"), null=True, on_delete=models.PROTECT, related_name="package"
    )
    status = models.CharField(_("status"), max_length=20, choices=Status, help_text=_("A copy of the label's."))
    printed_at = models.DateTimeField(_("first printed"), null=True)
    loaded_at = models.DateTimeField(_("loaded"), null=True, help_text=_("Set exactly while it is on a handover."))
    fetched_at = models.DateTimeField(_("first fetched"), null=True, help_text=_("Its label was read through the API."))
    erased_at = models.DateTimeField(_("erased"), null=True, help_text=_("Its address and files are gone."))
    exported_as = models.CharField(max_length=20, blank=True, help_text="Its status in the latest results file.")
    created_at = models.DateTimeField(_("registered"), default=timezone.now)
    updated_at = models.DateTimeField(_("updated at"), db_default=Now(), db_index=True, editable=False)
    created_by = models.CharField(_("registered by"), max_length=160, blank=True)

    request_key = models.UUIDField(null=True, unique=True, editable=False)
    request_digest = models.CharField(max_length=64, blank=True, editable=False)

    search_reference = _search_column()
    search_number = _search_column()
    search_name = _search_column()
    search_surname = _search_column()
    search_company = _search_column()
    search_postcode = _search_column()
    search_text = models.TextField(
        _("search text"), db_default="", editable=False, help_text=_("Its words, each after a space.")
    )
    is_indexed = models.BooleanField(_("is indexed"), default=False, db_default=False, editable=False)

    objects = PackageQuerySet.as_manager()

    class Meta:
        verbose_name = _("package")
        verbose_name_plural = _("packages")
        indexes = [
            models.Index(name="package_status", fields=["status", "id"]),
            models.Index(name="package_progress", fields=["status", "loaded_at", "printed_at", "id"]),
            models.Index(
                name="package_erasable", fields=["created_at"], condition=Q(erased_at=None, printed_at__isnull=False)
            ),
            models.Index(
                name="package_fetched", fields=["created_at"], condition=Q(erased_at=None, fetched_at__isnull=False)
            ),
            models.Index(name="package_created", fields=["created_at"]),
            models.Index(name="package_unindexed", fields=["id"], condition=Q(is_indexed=False)),
            models.Index(name="package_order", fields=["order"], condition=Q(order__isnull=False)),
            models.Index(
                name="package_replacements", fields=["replacement_for"], condition=Q(replacement_for__isnull=False)
            ),
            models.Index(name="package_warning", fields=["warning"], condition=Q(warning__gt="")),
            models.Index(name="package_batch_rows", fields=["batch", "row"]),
            models.Index(name="package_batch_status", fields=["batch", "status", "row", "printed_at", "loaded_at"]),
            models.Index(name="package_consignment", fields=["consignment"], condition=Q(consignment__isnull=False)),
        ]
        constraints = [
            models.UniqueConstraint(
                name="package_one_per_order",
                fields=["order", "piece"],
                condition=Q(status__in=LIVE, order__isnull=False, replacement_for=None),
            ),
            models.UniqueConstraint(
                name="package_one_replacement",
                fields=["replacement_for"],
                condition=Q(status__in=LIVE, replacement_for__isnull=False),
            ),
            models.UniqueConstraint(
                name="package_one_per_reference",
                fields=["reference", "piece", "is_return"],
                condition=Q(status__in=LIVE, allow_duplicate=False, label__isnull=False) & ~Q(reference=""),
            ),
            models.UniqueConstraint(
                name="package_reshipped_once", fields=["replaces"], condition=Q(replaces__isnull=False)
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:
        self.updated_at = Now()
        if options.get("update_fields"):
            options["update_fields"] = [*options["update_fields"], "updated_at"]
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("packages:detail", args=[self.pk])

    @property
    def recipient(self) -> Address:
        return Address(**self.recipient_fields)

    @property
    def title(self) -> str:
        """What people call it: the order's number, if it has one."""
        return self.reference or _("Package %(number)s") % {"number": self.pk}

    @property
    def ticket_code(self) -> str:
        return f"{TICKET_PREFIX}{self.pk:06}"

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def is_to_print(self) -> bool:
        return self.status == Status.READY and not self.printed_at and not self.loaded_at

    @property
    def has_slip(self) -> bool:
        return bool(self.items or self.customs) and not self.is_return

    @property
    def shipped_at(self) -> datetime | None:
        return self.loaded.handover.closed_at if self.loaded_at else None

    @property
    def delivery(self) -> Tracking | None:
        """Its tracking, once the carrier has scanned it."""
        tracking: Tracking | None = getattr(self.label, "tracking", None)
        return tracking if tracking and tracking.is_scanned else None

    @property
    def can_be_replaced(self) -> bool:
        """Its label has been handed out. Until then, the label itself can still be used."""
        is_out = bool(not self.is_to_print or self.fetched_at or self.delivery)
        return self.status == Status.READY and is_out and not (self.is_return or self.warning or self.erased_at)

    @property
    def boxes(self) -> PackageQuerySet:
        """This package and the others of its consignment, in order."""
        together = Q(consignment=self.consignment) if self.consignment else Q(pk=self.pk)
        return Package.objects.with_label().filter(together).order_by("piece", "pk")

    def copy_from_shipment(self, shipment: Shipment) -> None:
        """Copy the shipment's fields and set the search keys. A package's recipient is always the customer."""
        recipient = shipment.sender if shipment.is_return else shipment.recipient
        self.piece, self.pieces, self.is_return = shipment.piece, shipment.pieces, shipment.is_return
        self.reference, self.service, self.weight_g = shipment.reference, shipment.service, shipment.weight_g
        self.length_mm, self.width_mm, self.height_mm = shipment.length_mm, shipment.width_mm, shipment.height_mm
        self.recipient_fields = recipient.to_json()
        self.customs = shipment.customs
        self.options = None if shipment.options == NO_OPTIONS else shipment.options
        self.search_reference = search_key(shipment.reference)
        self.search_number = number_key(shipment.reference)
        self.search_name = search_key(recipient.name)
        self.search_surname = search_key(recipient.name.rpartition(" ")[2])
        self.search_company = search_key(recipient.company)
        self.search_postcode = search_key(recipient.postal_code)
        self.search_text = search_text(shipment.reference, recipient, (item.sku for item in self.items))
        self.is_indexed = False
