"""The columns of any background work that `labels.jobs.runner` leases and retries."""

from django.db import models
from django.utils import timezone


class Job(models.Model):
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField("next try", null=True, default=timezone.now, db_index=True)
    lease = models.UUIDField(null=True)
    tries = models.PositiveIntegerField(default=0)
    last_error = models.TextField(blank=True)

    class Meta:
        abstract = True
