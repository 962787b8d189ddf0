"""The alert thresholds and the outside monitor's URL. The table has one row at most."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from labels.encryption import EncryptedTextField
from labels.validators import BaseURLValidator


class Monitoring(models.Model):
    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    grace_s = models.PositiveIntegerField(
        _("grace period (s)"),
        default=60,
        validators=[MinValueValidator(10), MaxValueValidator(86_400)],
        help_text=_("Trouble must last this long to raise an alert, and stay away this long to end it."),
    )
    backlog_minutes = models.PositiveIntegerField(
        _("longest wait (minutes)"),
        default=15,
        validators=[MinValueValidator(1), MaxValueValidator(43_200)],
        help_text=_("A label that has been pending for longer is trouble."),
    )
    disk_free_mb = models.PositiveIntegerField(
        _("least free disk (MB)"), default=500, help_text=_("On the disk that holds the SQLite database.")
    )
    site_url = models.CharField(
        _("this site’s URL"),
        max_length=200,
        blank=True,
        validators=[BaseURLValidator()],
        help_text=_("For the links in alerts, such as https://labels.example.com."),
    )
    ping_url = EncryptedTextField(blank=True)
    pinged_at = models.DateTimeField(_("pinged at"), null=True, editable=False)
    ping_error = models.TextField(_("ping error"), blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("alert settings")

    def __str__(self) -> str:
        return gettext("Alert settings")

    @classmethod
    def load(cls) -> "Monitoring":
        return cls.objects.first() or cls()
