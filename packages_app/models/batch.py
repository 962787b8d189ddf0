"""Packages that were registered together. A problem in one row does not affect the others."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from labels.models import Job
from labels.models.fields import TypedJSONField
from labels.money import Money


class Batch(models.Model):
    title = models.CharField(max_length=200, blank=True)
    provider = models.ForeignKey("labels.Provider", on_delete=models.PROTECT, related_name="+")
    sender = models.ForeignKey("Sender", on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.CharField(max_length=160, blank=True)
    expected = TypedJSONField(list[Money], default=list, help_text="The total that its preview showed, by currency.")
    cancelled_at = models.DateTimeField(null=True)

    request_key = models.UUIDField(null=True, unique=True, editable=False)
    request_digest = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"Batch {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("batches:detail", args=[self.pk])


class StagedRows(models.Model):
    """A chunk of a batch's rows that are saved but are not packages yet."""

    batch = models.ForeignKey(Batch, on_delete=models.CASCADE, related_name="staged_rows")
    count = models.PositiveIntegerField()
    rows_json = models.TextField()  # A JSON column would refuse NUL and lone surrogates.

    class Meta:
        db_table = "packages_app_unstoredrows"  # A restore reads this table by name in databases of any version.

    def __str__(self) -> str:
        return f"{self.count} rows of batch {self.batch_id}"


class StoreJob(Job):
    """Stores a batch's staged rows. It is deleted with the last of them."""

    batch = models.OneToOneField(Batch, on_delete=models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Store batch {self.batch_id}"


class SkippedRow(models.Model):
    batch = models.ForeignKey(Batch, on_delete=models.CASCADE, related_name="skipped")
    row = models.PositiveIntegerField()
    reference = models.TextField(blank=True)
    reason = models.TextField()
    earlier = models.ForeignKey("Package", null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        ordering = ["row"]

    def __str__(self) -> str:
        return f"Row {self.row} of batch {self.batch_id}"
