"""A person's decision to ship a package in spite of its warning."""

from django.db import models
from django.utils import timezone

from packages_app.models.package import PackageWarning


class ShipDecision(models.Model):
    package = models.ForeignKey("Package", on_delete=models.CASCADE, related_name="ship_decisions")
    warning = models.CharField(max_length=30, choices=PackageWarning)
    digest = models.CharField(max_length=64, blank=True, help_text="Of the change, which then stops it no more.")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=160)

    def __str__(self) -> str:
        return f"Ship package {self.package_id}"
