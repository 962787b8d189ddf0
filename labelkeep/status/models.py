from django.db import models


class DelayedPackage(models.Model):
    """A package whose label arrived after the operator stopped waiting, so it still has to be printed."""

    package = models.OneToOneField("packages_app.Package", on_delete=models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Delayed package {self.package_id}"


class BatchActivity(models.Model):
    """When a provider last made a batch's label. It distinguishes a batch that is slow from one that stalled."""

    provider = models.OneToOneField("labels.Provider", primary_key=True, on_delete=models.CASCADE, related_name="+")
    moved_at = models.DateTimeField(help_text="When a batch last got a label from this provider.")
    resumed_at = models.DateTimeField(null=True, help_text="When the last standstill ended.")

    def __str__(self) -> str:
        return f"Batch activity of provider {self.pk}"
