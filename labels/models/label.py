"""A label, its file and its history. Only `labels.purchase` writes them."""

import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from labels.carriers import tracking_link
from labels.models.wide_model import WideModel
from labels.shipment import Shipment


class Status(models.TextChoices):
    PENDING = "pending", _("Pending")
    READY = "ready", _("Ready")
    NEEDS_ATTENTION = "needs_attention", _("Needs attention")
    CANCELLED = "cancelled", _("Cancelled")
    VOIDED = "voided", _("Voided")


UNFINISHED = (Status.PENDING, Status.NEEDS_ATTENTION)


class Step(models.TextChoices):
    NEW = "new"
    DRAFTED = "drafted"
    BUY_SENT = "buy_sent", "Buy sent"  # From here on, something may have been bought.
    BOUGHT = "bought"
    STORED = "stored"


class Reason(models.TextChoices):
    WORKING = "working"
    QUEUED = "queued"
    UNAVAILABLE = "unavailable"
    THROTTLED = "throttled"
    PAUSED = "paused"
    ACCOUNT = "account"
    REFUSED = "refused"
    INVALID = "invalid"
    DUPLICATE = "duplicate"
    IN_DOUBT = "in_doubt"
    FILE_MISSING = "file_missing"
    KEEPS_FAILING = "keeps_failing"
    TOO_OLD = "too_old"
    PRICE = "price"
    CRASHED = "crashed"


class Erased(Exception):
    """An erased label cannot be drawn."""


class Label(WideModel):
    URGENT = 0  # An operator is waiting. Any other priority is a place in the backlog.

    key = models.UUIDField(
        _("key"), default=uuid.uuid4, help_text=_("Sent with the purchase. Never changes while in doubt.")
    )
    reference = models.CharField(_("reference"), max_length=100, db_index=True)
    frozen_shipment = models.JSONField()
    provider = models.ForeignKey(
        "labels.Provider", verbose_name=_("provider"), on_delete=models.PROTECT, related_name="labels"
    )
    earlier_providers = models.JSONField(default=list, help_text="Failover never goes back to one of these.")
    replaces = models.OneToOneField("self", null=True, on_delete=models.SET_NULL, related_name="successor")
    group = models.BigIntegerField(null=True, help_text="Labels that were registered together share one.")
    priority = models.BigIntegerField(default=1, help_text="The lowest goes first.")

    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.PENDING)
    step = models.CharField(_("step"), max_length=10, choices=Step, default=Step.NEW)
    reason_code = models.CharField(max_length=20, choices=Reason, blank=True)
    last_error = models.TextField(_("last error"), blank=True)
    cancel_requested = models.BooleanField(_("cancel requested"), default=False)

    attempt_count = models.PositiveIntegerField(_("attempts"), default=0)
    failures = models.PositiveIntegerField(_("failures"), default=0, help_text=_("In a row; sets the backoff."))
    strikes = models.PositiveIntegerField(
        _("strikes"), default=0, help_text=_("Failures while the provider served other labels.")
    )
    called_at = models.DateTimeField(_("last try"), null=True)
    unsettled_since = models.DateTimeField(
        null=True,
        help_text="Since when the provider's replies have left it in doubt, or waiting for a carrier's rates.",
    )
    waiting_since = models.DateTimeField(default=timezone.now)
    next_attempt_at = models.DateTimeField(
        _("next try"), null=True, help_text=_("Set if and only if the label is pending.")
    )
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(_("lease until"), null=True)

    draft = models.JSONField(default=dict, help_text="What the provider needs to sell this label.")
    drafted_at = models.DateTimeField(null=True)
    price = models.DecimalField(max_digits=14, decimal_places=2, null=True, help_text="The live rate, then the cost.")
    currency = models.CharField(max_length=3, blank=True)
    pay_on_use = models.BooleanField(
        default=False,
        db_default=False,
        help_text="A return that is not charged yet, because no carrier has scanned it.",
    )
    approved_price = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    spent_on = models.DateField(null=True, help_text="The day whose cap it counts against.")
    tracking_number = models.CharField(_("tracking number"), max_length=100, blank=True, db_index=True)
    tracking_url = models.TextField(blank=True, db_default="", help_text="The provider's. Show `tracking_link`.")
    carrier = models.CharField(_("carrier"), max_length=100, blank=True)
    service = models.CharField(_("service"), max_length=100, blank=True)
    purchase_id = models.TextField(_("purchase id"), blank=True, help_text=_("The provider's id for the purchase."))
    account = models.UUIDField(null=True, help_text="The provider's account that the draft or purchase is on.")
    file_url = models.TextField(blank=True)
    form_urls = models.JSONField(default=list)
    has_forms = models.BooleanField(default=False)
    drawn = models.BooleanField(
        _("drawn"), default=False, help_text=_("Labelkeep draws it; there is no carrier's file.")
    )
    sscc = models.BooleanField("SSCC", default=False)
    test = models.BooleanField(_("test"), default=False)

    created_at = models.DateTimeField(_("created at"), default=timezone.now)
    bought_at = models.DateTimeField(_("bought at"), null=True)
    erased_at = models.DateTimeField(null=True, help_text="Its address and files are gone.")

    class Meta:
        verbose_name = _("label")
        verbose_name_plural = _("labels")
        indexes = [
            models.Index(
                name="label_queue",
                fields=["provider", "priority", "id", "next_attempt_at"],
                condition=Q(next_attempt_at__isnull=False),
            ),
            models.Index(
                name="label_leases", fields=["provider", "lease_until"], condition=Q(lease_until__isnull=False)
            ),
            models.Index(
                name="label_spending", fields=["provider", "spent_on", "price"], condition=Q(spent_on__isnull=False)
            ),
            models.Index(name="label_bought", fields=["bought_at"], condition=Q(bought_at__isnull=False)),
            models.Index(name="label_carrier", fields=["carrier", "id"], condition=Q(carrier__gt="")),
            models.Index(name="label_status", fields=["status", "id"]),
        ]
        constraints = [
            models.CheckConstraint(
                name="label_pending_has_next_try",
                condition=Q(status="pending", next_attempt_at__isnull=False)
                | (~Q(status="pending") & Q(next_attempt_at__isnull=True)),
            ),
            models.CheckConstraint(
                name="label_ready_is_stored", condition=~Q(status="ready") | (Q(step="stored") & ~Q(tracking_number=""))
            ),
            models.CheckConstraint(
                name="label_cancelled_is_unbought", condition=~Q(status="cancelled") | Q(step__in=["new", "drafted"])
            ),
        ]

    def __str__(self) -> str:
        return gettext("Label %(id)s for %(reference)s") % {"id": self.pk, "reference": self.reference}

    @property
    def shipment(self) -> Shipment:
        return Shipment.from_json(self.frozen_shipment)

    @property
    def readable_shipment(self) -> Shipment | None:
        """None if the stored shipment is damaged."""
        try:
            return self.shipment
        except (ValueError, TypeError):
            return None

    @property
    def tracking_link(self) -> str:
        """A page on which the buyer can follow the parcel. Empty if none is known."""
        return tracking_link(self.tracking_url, self.carrier, self.tracking_number, self.test)

    @property
    def declares_contents(self) -> bool:
        """Its items and forms are those of Brazil's content declaration, and not for customs."""
        shipment = self.readable_shipment
        if shipment is None or shipment.invoice_number:
            return False
        return shipment.sender.country == shipment.recipient.country == "BR"

    @property
    def is_unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def is_unbought(self) -> bool:
        """It is known that nothing was bought."""
        return self.step in (Step.NEW, Step.DRAFTED)

    @property
    def is_bought(self) -> bool:
        return self.step in (Step.BOUGHT, Step.STORED)

    @property
    def can_edit(self) -> bool:
        return self.is_unfinished and self.is_unbought

    @property
    def awaits_decision(self) -> bool:
        return self.status == Status.NEEDS_ATTENTION and self.step == Step.BUY_SENT

    @property
    def awaits_approval(self) -> bool:
        return self.status == Status.NEEDS_ATTENTION and self.reason_code == Reason.PRICE

    @property
    def awaits_number(self) -> bool:
        """It is paid, but the provider has not made it yet."""
        return self.is_unfinished and self.step == Step.BOUGHT and not self.tracking_number

    @property
    def awaits_file(self) -> bool:
        return self.status == Status.NEEDS_ATTENTION and self.step == Step.BOUGHT and not self.awaits_number


class LabelFile(models.Model):
    """The carrier's file, unchanged. It has its own table so that lists of labels do not load it."""

    label = models.OneToOneField(Label, primary_key=True, on_delete=models.CASCADE, related_name="file")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"File of label {self.pk}"


class CustomsForm(models.Model):
    """A customs document from the carrier, unchanged, that travels with the parcel."""

    label = models.ForeignKey(Label, on_delete=models.CASCADE, related_name="forms")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Form of label {self.label_id}"


# A query must repeat these conditions for SQLite to use the indexes of events, which spare automatic events the cost.
HAS_ACTOR = ~Q(actor="")
UNCOMMON_KIND = ~Q(kind="pending") & ~Q(kind="ready")


class Event(models.Model):
    """Something that happened to a label, written in the same transaction as the change."""

    class Kind(models.TextChoices):
        PENDING = "pending", _("Waiting for its label")
        READY = "ready", _("Label ready")
        NEEDS_ATTENTION = "needs_attention", _("Needs attention")
        CANCELLED = "cancelled", _("Cancelled")
        VOIDED = "voided", _("Voided")
        CANCEL_REQUESTED = "cancel_requested", _("Cancellation requested")
        RETRIED = "retried", _("Retry requested")
        MOVED = "moved", _("Moved to another provider")
        DECIDED = "decided", _("Decided by a person")
        SPARE_PURCHASE = "spare_purchase", _("A second purchase came in late")
        PRINTED = "printed", _("Printed")
        REPRINTED = "reprinted", _("Printed again")

    label = models.ForeignKey(Label, verbose_name=_("label"), on_delete=models.CASCADE, related_name="events")
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    at = models.DateTimeField(_("at"), default=timezone.now)
    actor = models.CharField(
        _("actor"), max_length=160, blank=True, help_text=_("Empty when Labelkeep did it automatically.")
    )
    note = models.TextField(_("note"), blank=True)

    class Meta:
        verbose_name = _("event")
        verbose_name_plural = _("events")
        indexes = [
            models.Index(name="event_time", fields=["at", "id"], condition=HAS_ACTOR),
            models.Index(name="event_actor", fields=["actor", "at", "id"], condition=HAS_ACTOR),
            models.Index(name="event_uncommon", fields=["kind", "at", "id"], condition=HAS_ACTOR & UNCOMMON_KIND),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def translated_note(self) -> str:
        """Labelkeep's own notes are stored in English. Anything else, such as a provider's words, stays as it is."""
        return self.note and gettext(self.note)
