"""The alert thresholds and the outside monitor's URL. The table has one row at most."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from labels.encryption import EncryptedTextField
from labels.validators import BaseURLValidator


class Monitoring(models.Model):
    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    grace_s = models.PositiveIntegerField(
        "grace period (s)",
        default=60,
        validators=[MinValueValidator(10), MaxValueValidator(86_400)],
        help_text="Trouble must last this long to raise an alert, and stay away this long to end it.",
    )
    backlog_minutes = models.PositiveIntegerField(
        "longest wait (minutes)",
        default=15,
        validators=[MinValueValidator(1), MaxValueValidator(43_200)],
        help_text="A label that has been pending for longer is trouble.",
    )
    disk_free_mb = models.PositiveIntegerField(
        "least free disk (MB)", default=500, help_text="On the disk that holds the SQLite database."
    )
    site_url = models.CharField(
        "this site’s URL",
        max_length=200,
        blank=True,
        validators=[BaseURLValidator()],
        help_text="For the links in alerts, such as https://labels.example.com.",
    )
    ping_url = EncryptedTextField(blank=True)
    pinged_at = models.DateTimeField(null=True, editable=False)
    ping_error = models.TextField(blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "alert settings"

    def __str__(self) -> str:
        return "Alert settings"

    @classmethod
    def load(cls) -> "Monitoring":
        return cls.objects.first() or cls()
