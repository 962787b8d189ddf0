"""An uploaded file that has not been bought yet, and the choices that are remembered for later uploads."""

import uuid
from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone

UPLOAD_LIFETIME = timedelta(days=2)


class UploadQuerySet(models.QuerySet["Upload"]):
    def current(self) -> "UploadQuerySet":
        return self.filter(changed_at__gt=timezone.now() - UPLOAD_LIFETIME)

    def delete_expired(self) -> None:
        """Uploads hold customers' addresses, so they are not kept."""
        self.filter(changed_at__lte=timezone.now() - UPLOAD_LIFETIME).delete()


class Upload(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    title = models.CharField(max_length=200)
    created_by = models.CharField(max_length=160)
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)
    choices = models.JSONField(default=dict, help_text="What the operator has chosen and typed in the preview.")
    pricing = models.JSONField(null=True, help_text="The prices that the preview last showed.")
    content = models.BinaryField()

    objects = UploadQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("orders:preview", args=[self.pk])


class Layout(models.Model):
    """How the last file with these headers was read."""

    fingerprint = models.CharField(max_length=128, primary_key=True)
    mapping = models.JSONField(null=True, help_text="Set where an operator corrected the guess.")
    defaults = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.fingerprint


class MethodService(models.Model):
    """The service that a shop's shipping method is sent by."""

    provider = models.ForeignKey("labels.Provider", on_delete=models.CASCADE, related_name="+", db_index=False)
    method = models.CharField(max_length=200)
    service = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(name="method_one_service", fields=["provider", "method"])]

    def __str__(self) -> str:
        return self.method
