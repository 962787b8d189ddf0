"""When each worker and beat process last reported that it is running."""

from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    WORKER = "worker"
    BEAT = "beat"


class Heartbeat(models.Model):
    role = models.CharField(max_length=10, choices=Role)
    host = models.CharField(max_length=255)
    pid = models.PositiveBigIntegerField()
    started_at = models.DateTimeField(default=timezone.now, help_text="Of this process, or of one that it replaced.")
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="heartbeat_process", fields=["role", "host", "pid"])]

    def __str__(self) -> str:
        return f"{self.host}:{self.pid}"
