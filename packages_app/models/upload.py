"""An uploaded file, what became of its rows, and the choices that are remembered for later uploads."""

import uuid
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from labels.models.fields import TypedJSONField
from packages_app.models.order_details import Edits, OrderDetails
from packages_app.models.titles import translated_title

UPLOAD_LIFETIME = timedelta(days=2)
PART_BYTES = 2**20


@dataclass(frozen=True, kw_only=True)
class ReadingChoices:
    """How a file is to be read. What is missing comes from its layout, or is guessed."""

    mapping: dict[int, str] | None = None  # By column. An empty target marks a filled column that is not used.
    no_header: bool | None = None
    defaults: dict[str, str] = field(default_factory=dict)  # Country, units and currency, where the file has none.


@dataclass(frozen=True, kw_only=True)
class CarriedOver:
    """What people chose before the file was last read. It is applied once the file's rows are orders."""

    edits: dict[int, Edits] = field(default_factory=dict)  # By row.
    held: dict[int, str] = field(default_factory=dict)  # The note, by row.
    cancelled: list[int] = field(default_factory=list)
    ship_again: list[int] = field(default_factory=list)

    # From a preview of version 0.1.0. Weights are as typed, and services are by the provider's id.
    provider: str = ""
    sender: str = ""
    weight: str = ""
    row_weights: dict[int, str] = field(default_factory=dict)
    sku_weights: dict[str, str] = field(default_factory=dict)
    service: dict[str, str] = field(default_factory=dict)
    methods: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class OrderSnapshot:
    """The columns of an order that an import can change."""

    source_details: OrderDetails
    source_state: str
    edits: Edits
    conflicts: list[str]
    overridden: list[str]
    status: str
    reason: str
    reason_note: str
    match_reference: str
    match_name: str
    match_street: str
    match_postcode: str


@dataclass(frozen=True, kw_only=True)
class OrderChange:
    before: OrderSnapshot
    after: OrderSnapshot


class UploadQuerySet(models.QuerySet["Upload"]):
    def current(self) -> "UploadQuerySet":
        return self.filter(changed_at__gt=timezone.now() - UPLOAD_LIFETIME)

    @transaction.atomic
    def create_with_file(self, content: bytes, **fields: object) -> "Upload":
        upload = self.create(**fields)
        for start in range(0, len(content), PART_BYTES):
            upload.parts.create(content=content[start : start + PART_BYTES])
        return upload

    def delete_expired(self) -> None:
        """Uploads hold customers' addresses, so they are not kept. Their orders stay."""
        self.filter(changed_at__lte=timezone.now() - UPLOAD_LIFETIME).delete()


class Upload(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    title = models.CharField(max_length=200)
    created_by = models.CharField(max_length=160)
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)
    reading = TypedJSONField(ReadingChoices, omit_defaults=True, default=dict)
    carried_over = TypedJSONField(CarriedOver, omit_defaults=True, null=True)
    new_layout = models.CharField(max_length=128, blank=True, help_text="The layout that it was the first to confirm.")
    sheets = models.JSONField(default=list, help_text="The one that was read, then any others that hold orders.")
    busy_until = models.DateTimeField(null=True, help_text="Until then, one request alone may change its rows.")
    is_imported = models.BooleanField(default=False)

    objects = UploadQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("orders:preview", args=[self.pk])

    def read_file(self) -> bytes:
        return b"".join(self.parts.order_by("pk").values_list("content", flat=True))

    @property
    def display_title(self) -> str:
        return translated_title(self.title)


class UploadPart(models.Model):
    """A piece of an upload's file. SQLite would hold a whole file in memory several times over to store it."""

    upload = models.ForeignKey(Upload, on_delete=models.CASCADE, related_name="parts")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Part {self.pk} of upload {self.upload_id}"


class RowOutcome(models.TextChoices):
    NEW = "new", pgettext_lazy("rows of a file", "New")
    CHANGED = "changed", pgettext_lazy("rows of a file", "Changed")
    KNOWN = "known", pgettext_lazy("rows of a file", "Already known")
    LEFT_OUT = "left_out", pgettext_lazy("rows of a file", "Left out")


class UploadRow(models.Model):
    """An order of the file, under the number of its first row, or a row that was left out."""

    upload = models.ForeignKey(Upload, on_delete=models.CASCADE, related_name="rows", db_index=False)
    row = models.PositiveIntegerField()
    ships_again = models.BooleanField(default=False, help_text="A second order that a person made of a known row.")
    outcome = models.CharField(max_length=10, choices=RowOutcome)
    order = models.ForeignKey("Order", null=True, on_delete=models.CASCADE, related_name="upload_rows")
    reference = models.TextField(blank=True, help_text="Of a row that was left out.")
    reason = models.TextField(blank=True, help_text="Why it was left out.")
    change = TypedJSONField(OrderChange, omit_defaults=True, null=True, help_text="Kept so that it can be undone.")

    class Meta:
        # Holds all that a preview reads of every row.
        indexes = [models.Index(name="upload_row_order", fields=["upload", "order", "outcome", "row"])]
        constraints = [models.UniqueConstraint(name="upload_row_once", fields=["upload", "row", "ships_again"])]

    def __str__(self) -> str:
        return f"Row {self.row} of upload {self.upload_id}"


class Layout(models.Model):
    """How the last file with these headers was read."""

    fingerprint = models.CharField(max_length=128, primary_key=True)
    mapping = models.JSONField(null=True, help_text="Set once an operator has confirmed it.")
    defaults = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.fingerprint


class MethodService(models.Model):
    """The service that a shop's shipping method is sent by."""

    provider = models.ForeignKey("labels.Provider", on_delete=models.CASCADE, related_name="+", db_index=False)
    method = models.CharField(max_length=200)
    service = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(name="method_one_service", fields=["provider", "method"])]

    def __str__(self) -> str:
        return self.method
