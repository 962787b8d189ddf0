"""Orders that were bought together. A problem in one does not affect the others."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from labels.models import Job
from labels.models.fields import TypedJSONField
from labels.money import Money
from packages_app.models.titles import translated_title


class Batch(models.Model):
    title = models.CharField(max_length=200, blank=True)
    provider = models.ForeignKey("labels.Provider", on_delete=models.PROTECT, related_name="+")
    sender = models.ForeignKey("Sender", on_delete=models.PROTECT, related_name="+")
    service = models.CharField(max_length=100, blank=True, help_text="For the orders that have none.")
    weight_g = models.BigIntegerField("weight (g)", null=True, help_text="For the orders that have none.")
    keeps_invalid_rows = models.BooleanField(default=False, help_text="An invalid order gets a package to fix.")
    language = models.CharField(max_length=10, blank=True, help_text="The one that its messages are worded in.")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.CharField(max_length=160, blank=True)
    expected = TypedJSONField(list[Money], default=list, help_text="The total that its preview showed, by currency.")
    highest_shown = TypedJSONField(list[Money], default=list, help_text="The highest price in that total, by currency.")
    cancelled_at = models.DateTimeField(null=True)

    request_key = models.UUIDField(null=True, unique=True, editable=False)
    request_digest = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"Batch {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("batches:detail", args=[self.pk])

    @property
    def display_title(self) -> str:
        return translated_title(self.title)


class QueuedOrder(models.Model):
    """An order that a batch has claimed, and that has no packages yet."""

    order = models.OneToOneField("Order", primary_key=True, on_delete=models.PROTECT, related_name="+")
    batch = models.ForeignKey(Batch, on_delete=models.CASCADE, related_name="queued_orders", db_index=False)
    row = models.PositiveIntegerField()
    version = models.PositiveIntegerField(null=True, help_text="The order's, when a person was shown it.")
    quoted = TypedJSONField(Money, null=True)

    class Meta:
        indexes = [models.Index(name="queued_order_rows", fields=["batch", "row", "order"])]

    def __str__(self) -> str:
        return f"Row {self.row} of batch {self.batch_id}"


class StoreJob(Job):
    """Makes packages of a batch's queued orders. It is deleted with the last of them."""

    batch = models.OneToOneField(Batch, on_delete=models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Store batch {self.batch_id}"


class SkippedRow(models.Model):
    batch = models.ForeignKey(Batch, on_delete=models.CASCADE, related_name="skipped")
    row = models.PositiveIntegerField()
    reference = models.TextField(blank=True)
    reason = models.TextField()
    order = models.ForeignKey("Order", null=True, on_delete=models.SET_NULL, related_name="+")
    earlier = models.ForeignKey("Package", null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        ordering = ["row"]

    def __str__(self) -> str:
        return f"Row {self.row} of batch {self.batch_id}"
