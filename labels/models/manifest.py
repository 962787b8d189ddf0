"""A carrier's own list of the labels on a truck, such as the USPS SCAN form. Only `labels.manifests` makes them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from labels.models.job import Job


class Manifest(Job):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for the provider")
        MAKING = "making", _("Being made")
        READY = "ready", _("Ready")
        FAILED = "failed", _("Needs attention")
        SKIPPED = "skipped", _("No longer asked for")

    handover_number = models.BigIntegerField(_("handover number"), db_index=True)
    key = models.CharField(
        _("key"), max_length=64, help_text=_("Made from its labels, so that a restored site has the same one.")
    )
    provider = models.ForeignKey(
        "labels.Provider", verbose_name=_("provider"), on_delete=models.PROTECT, related_name="+"
    )
    account = models.UUIDField(_("account"), null=True)
    carrier = models.CharField(_("carrier"), max_length=100)
    sender_fields = models.JSONField(_("sender fields"))
    ship_date = models.DateField(_("ship date"))
    test = models.BooleanField(_("test"), default=False)
    labels = models.ManyToManyField("labels.Label", related_name="manifests")
    count = models.PositiveIntegerField(_("number of labels"))

    state = models.CharField(_("state"), max_length=20, choices=State, default=State.WAITING)
    waiting_since = models.DateTimeField(_("waiting since"), default=timezone.now)
    remote_id = models.TextField(_("provider's id"), blank=True)
    timer = models.JSONField(default=dict, help_text="Runs while a request may have gone through.")
    settle_s = models.FloatField(default=0, help_text="How long the timer runs before “not found” is trusted.")
    erased = models.BooleanField(
        _("erased"), default=False, help_text=_("One of its recipients was erased, and its files too.")
    )

    class Meta:
        verbose_name = _("manifest")
        verbose_name_plural = _("manifests")
        indexes = [models.Index(name="manifest_state", fields=["state", "id"])]

    def __str__(self) -> str:
        return gettext("%(carrier)s manifest of handover %(number)s") % {
            "carrier": self.carrier,
            "number": self.handover_number,
        }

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
