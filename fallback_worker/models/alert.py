"""An alert lasts from when a problem is noticed until it is resolved. Its deliveries are the messages sent."""

from django.db import models
from django.db.models import Q

from labels.models import Job


class Alert(models.Model):
    key = models.CharField(max_length=50)
    title = models.TextField()
    advice = models.TextField()
    url = models.CharField(max_length=200)
    since = models.DateTimeField()
    noticed_at = models.DateTimeField()
    raised_at = models.DateTimeField(null=True, help_text="Empty during the grace period.")
    clear_since = models.DateTimeField(null=True, help_text="The trouble has not been seen since.")
    is_open = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="alert_one_open", fields=["key"], condition=Q(is_open=True))]

    def __str__(self) -> str:
        return self.title


class AlertDelivery(Job):
    class Kind(models.TextChoices):
        START = "start"
        END = "end"

    alert = models.ForeignKey(Alert, on_delete=models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey("fallback_worker.Channel", on_delete=models.CASCADE, related_name="deliveries")
    kind = models.CharField(max_length=5, choices=Kind)
    sent_at = models.DateTimeField(null=True)
    refused = models.JSONField(default=dict, help_text="The SMTP code for each recipient that has not got it.")

    class Meta:
        verbose_name_plural = "alert deliveries"
        constraints = [models.UniqueConstraint(name="delivery_once", fields=["alert", "channel", "kind"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of alert {self.alert_id}"
