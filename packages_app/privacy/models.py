from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

DAYS = [MinValueValidator(7), MaxValueValidator(36_500)]


class Policy(models.Model):
    erase_after_days = models.PositiveIntegerField(
        "erase addresses and files after (days)",
        null=True,
        blank=True,
        validators=DAYS,
        help_text="From registering. It cannot be undone. Empty: never. A label is kept while it is unfinished, and "
        "until it has been printed, loaded or fetched through the API.",
    )
    attempt_days = models.PositiveIntegerField(
        "keep the details of calls for (days)",
        default=90,
        validators=DAYS,
        help_text="A purchase that is still in doubt is always kept.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "retention"

    def __str__(self) -> str:
        return "Retention"


class Erasure(models.Model):
    """Records that an admin erased a recipient, without naming the recipient."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=160)
    package_ids = models.JSONField()

    class Meta:
        verbose_name_plural = "erase a recipient"

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
