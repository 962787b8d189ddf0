"""A batch's results as they were exported, so that a download that was lost can be fetched again."""

from django.db import models
from django.utils import timezone


class ResultsExport(models.Model):
    batch = models.ForeignKey("Batch", on_delete=models.CASCADE, related_name="exports")
    only_new = models.BooleanField()
    count = models.PositiveIntegerField("rows")
    table = models.JSONField(help_text="The header and the rows. They name no recipient.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    created_by = models.CharField(max_length=160, blank=True)

    def __str__(self) -> str:
        return f"Export {self.pk}"
