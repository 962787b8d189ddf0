"""The endpoints that subscribe to package and batch events, and the deliveries to them."""

import base64
import secrets
import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from labels.encryption import EncryptedTextField
from labels.models import Job

SECRET_PREFIX = "whsec_"


class Endpoint(models.Model):
    name = models.CharField(_("name"), max_length=60, unique=True)
    url = EncryptedTextField(_("URL"))
    secret = EncryptedTextField(editable=False)
    enabled = models.BooleanField(
        _("enabled"), default=True, help_text=_("While it is off, no events are kept for it.")
    )

    on_ready = models.BooleanField(_("a label is ready"), default=True)
    on_needs_attention = models.BooleanField(_("a package needs attention"), default=True)
    on_voided = models.BooleanField(_("a label is voided"), default=True)
    on_batch_finished = models.BooleanField(_("a batch has finished"), default=True)
    on_shipped = models.BooleanField(_("a package is shipped"), default=False)
    on_delivered = models.BooleanField(_("a package is delivered"), default=False)
    on_delivery_problem = models.BooleanField(_("a delivery has a problem"), default=False)
    on_warning = models.BooleanField(_("an order changes or is cancelled after its label"), default=False)

    failures = models.PositiveIntegerField(default=0, editable=False, help_text="In a row; sets the pause.")
    failing_since = models.DateTimeField(null=True, editable=False)
    paused_until = models.DateTimeField(default=timezone.now, editable=False)
    last_error = models.TextField(_("last error"), blank=True, editable=False)

    class Meta:
        verbose_name_plural = _("webhook endpoints")
        verbose_name = _("webhook endpoint")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def new_secret(self) -> None:
        self.secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


class WebhookDelivery(Job):
    """One event for one endpoint."""

    URGENT = 0  # Someone is waiting for this one package.
    LAST = 2**31 - 1

    class State(models.TextChoices):
        HELD = "held", _("Waits for its batch")
        WAITING = "waiting", _("Waiting")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Given up")

    # With a constraint, deleting an endpoint could fail the transaction that is recording a purchase.
    endpoint = models.ForeignKey(
        Endpoint, models.CASCADE, "deliveries", verbose_name=_("endpoint"), db_constraint=False, db_index=False
    )
    key = models.UUIDField(default=uuid.uuid4)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING)
    payload = models.JSONField()
    package_id = models.BigIntegerField(null=True, help_text="Empty for an event about a batch.")
    priority = models.PositiveIntegerField(default=1, help_text="The lowest goes first.")

    class Meta:
        verbose_name = _("webhook delivery")
        verbose_name_plural = _("webhook deliveries")
        indexes = [
            models.Index(
                name="webhook_priority",
                fields=["endpoint", "priority", "id", "due_at"],
                condition=Q(due_at__isnull=False),
            ),
            models.Index(
                name="webhook_package", fields=["endpoint", "package_id", "id"], condition=Q(due_at__isnull=False)
            ),
            models.Index(name="webhook_erasable", fields=["package_id"]),
            models.Index(name="webhook_state", fields=["state", "created_at"]),
        ]

    def __str__(self) -> str:
        return gettext("Delivery %(id)s") % {"id": self.pk}

    @property
    def message_id(self) -> str:
        return f"msg_{self.key.hex}"
