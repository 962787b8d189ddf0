from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

DAYS = [MinValueValidator(7), MaxValueValidator(36_500)]


class Policy(models.Model):
    erase_after_days = models.PositiveIntegerField(
        _("erase addresses and files after (days)"),
        null=True,
        blank=True,
        validators=DAYS,
        help_text=_(
            "From registering. It cannot be undone. Empty: never. A label is kept while it is unfinished, and "
            "until it has been printed, loaded or fetched through the API."
        ),
    )
    attempt_days = models.PositiveIntegerField(
        _("keep the details of calls for (days)"),
        default=90,
        validators=DAYS,
        help_text=_("A purchase that is still in doubt is always kept."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("retention")

    def __str__(self) -> str:
        return gettext("Retention")


class Erasure(models.Model):
    """Records that an admin erased a recipient, without naming the recipient."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=160)
    package_ids = models.JSONField()

    class Meta:
        verbose_name = _("erasure")
        verbose_name_plural = _("erase a recipient")

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
