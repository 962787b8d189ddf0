import datetime
import os
from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import connection, models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


def usable_folder(value: str) -> None:
    if connection.vendor != "sqlite":
        raise ValidationError(_("Labelkeep backs up only its embedded database. Schedule pg_dump for PostgreSQL."))
    if not (Path(value).is_absolute() and os.path.isdir(value) and os.access(value, os.W_OK)):  # noqa: PTH112
        raise ValidationError(_("Give the full path of a folder on the server that Labelkeep may write to."))


class Schedule(models.Model):
    folder = models.CharField(
        _("folder"),
        max_length=500,
        blank=True,
        validators=[usable_folder],
        help_text=_("Best on another disk. Empty: no backups."),
    )
    at = models.TimeField(_("each night at"), default=datetime.time(2))
    keep = models.PositiveSmallIntegerField(
        _("backups to keep"), default=14, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    tried_at = models.DateTimeField("last try", null=True, editable=False)
    succeeded_at = models.DateTimeField(_("last backup"), null=True, editable=False)
    failing_since = models.DateTimeField(null=True, editable=False)
    last_error = models.TextField(_("last error"), blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("nightly backup")

    def __str__(self) -> str:
        return gettext("Nightly backup")


class Restore(models.Model):
    missing_since = models.DateTimeField()
    restored_at = models.DateTimeField(default=timezone.now)
    replaced_folder = models.TextField(blank=True)
    missing = models.JSONField(null=True, help_text="Counts by kind. Null: the replaced database could not be read.")
    small_series = models.JSONField(default=list, help_text="GS1 prefixes whose last number an admin must give.")
    last_label_id = models.BigIntegerField(default=0, help_text="Later labels were registered after the restore.")
    confirmed_at = models.DateTimeField(null=True)
    confirmed_by = models.CharField(max_length=160, blank=True)

    class Meta:
        verbose_name = _("restore")
        verbose_name_plural = _("after a restore")

    def __str__(self) -> str:
        return f"Restore {self.pk}"
