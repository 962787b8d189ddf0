"""Boxes that leave on one truck. Closing their handover is what makes them shipped."""

from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import formats, timezone, translation


class Handover(models.Model):
    name = models.CharField(max_length=100)
    carrier = models.CharField(max_length=100, blank=True, help_text="Empty: it takes any carrier's boxes.")
    count = models.PositiveIntegerField(default=0, help_text="Of its boxes.")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.CharField(max_length=160)
    closed_at = models.DateTimeField(null=True, db_index=True)
    closed_by = models.CharField(max_length=160, blank=True)
    request_key = models.UUIDField(null=True, unique=True, editable=False)

    def __str__(self) -> str:
        """A name that Labelkeep gave is shown in the reader's language."""
        for language, _name in settings.LANGUAGES:
            with translation.override(language):
                is_default = self.name == self.default_name()
            if is_default:
                return self.default_name()
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name = self.name or self.default_name()
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("handovers:detail", args=[self.pk])

    def default_name(self) -> str:
        truck = self.carrier[:70] or translation.gettext("Truck")
        started = formats.date_format(timezone.localtime(self.created_at), translation.gettext("M j, H:i"))
        return f"{truck} {started}"


class LoadedBox(models.Model):
    handover = models.ForeignKey(Handover, on_delete=models.PROTECT, related_name="boxes", db_index=False)
    package = models.OneToOneField("Package", on_delete=models.CASCADE, related_name="loaded")  # On one truck at most.
    loaded_by = models.CharField(max_length=160)

    class Meta:
        indexes = [models.Index(name="loaded_box_order", fields=["handover", "id", "package"])]

    def __str__(self) -> str:
        return f"Package {self.package_id} on handover {self.handover_id}"
