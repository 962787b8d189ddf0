"""A carrier's own list of the labels on a truck, such as the USPS SCAN form. Only `labels.manifests` makes them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labels.models.job import Job


class Manifest(Job):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for the provider")
        MAKING = "making", _("Being made")
        READY = "ready", _("Ready")
        FAILED = "failed", _("Needs attention")
        SKIPPED = "skipped", _("No longer asked for")

    handover_number = models.BigIntegerField(db_index=True)
    key = models.CharField(max_length=64, help_text="Made from its labels, so that a restored site has the same one.")
    provider = models.ForeignKey("labels.Provider", on_delete=models.PROTECT, related_name="+")
    account = models.UUIDField(null=True)
    carrier = models.CharField(max_length=100)
    sender_fields = models.JSONField()
    ship_date = models.DateField()
    test = models.BooleanField(default=False)
    labels = models.ManyToManyField("labels.Label", related_name="manifests")
    count = models.PositiveIntegerField("number of labels")

    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    waiting_since = models.DateTimeField(default=timezone.now)
    remote_id = models.TextField("provider's id", blank=True)
    timer = models.JSONField(default=dict, help_text="Runs while a request may have gone through.")
    settle_s = models.FloatField(default=0, help_text="How long the timer runs before “not found” is trusted.")
    erased = models.BooleanField(default=False, help_text="One of its recipients was erased, and its files too.")

    class Meta:
        indexes = [models.Index(name="manifest_state", fields=["state", "id"])]

    def __str__(self) -> str:
        return f"{self.carrier} manifest of handover {self.handover_number}"

    @property
    def is_under_way(self) -> bool:
        return self.state in (self.State.WAITING, self.State.MAKING)

    @property
    def may_exist(self) -> bool:
        """The provider has made it, or may have."""
        return bool(self.remote_id or self.timer)

    @property
    def can_retry(self) -> bool:
        return self.state in (self.State.FAILED, self.State.SKIPPED) and self.count > 0 and not self.erased

    @property
    def can_skip(self) -> bool:
        return self.is_under_way or self.state == self.State.FAILED


class ManifestFile(models.Model):
    """The carrier's file, unchanged. Some carriers list the recipients on it."""

    manifest = models.ForeignKey(Manifest, on_delete=models.CASCADE, related_name="files")
    content = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"File of manifest {self.manifest_id}"
