"""The list of what a restore lost. Its purchases are real, so their references stay taken."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from labels.compiled_queries import compiled
from packages_app.models.order import MAX_REFERENCE_LENGTH
from packages_app.models.package import SEARCH_KEY_LENGTH, search_key


class MissingPackage(models.Model):
    """A package that was registered or changed after the backup, as the replaced database or an export shows it."""

    class Change(models.TextChoices):
        REGISTERED = "registered"
        BOUGHT = "bought"
        VOIDED = "voided"
        CHANGED = "changed"

    restore_number = models.BigIntegerField(db_index=True)
    listed_at = models.DateTimeField(default=timezone.now)
    change = models.CharField(max_length=10, choices=Change)
    package_number = models.BigIntegerField(null=True, db_index=True, help_text="It may not exist here.")
    reference = models.TextField(blank=True, db_index=True)
    match_reference = models.CharField(max_length=MAX_REFERENCE_LENGTH, blank=True, db_index=True, editable=False)
    request_key = models.UUIDField(null=True, db_index=True, editable=False)
    is_return = models.BooleanField("return", default=False)
    takes_reference = models.BooleanField(default=False, help_text="It may have a label that no package here has.")
    status = models.CharField(max_length=20)
    provider_name = models.TextField(blank=True)
    tracking_number = models.CharField(max_length=100, blank=True)
    label_url = models.TextField(blank=True)
    weight_g = models.TextField("weight (g)", blank=True, help_text="Text, since a batch's row may hold anything.")

    recipient_fields = models.JSONField("recipient", default=dict)
    search_name = models.CharField(max_length=SEARCH_KEY_LENGTH, blank=True)
    search_company = models.CharField(max_length=SEARCH_KEY_LENGTH, blank=True)
    erased_at = models.DateTimeField("erased", null=True)

    def __str__(self) -> str:
        return f"Missing package {self.reference}"

    def set_recipient(self, fields: dict[str, str]) -> None:
        self.recipient_fields = fields
        self.search_name = search_key(fields.get("name", ""))
        self.search_company = search_key(fields.get("company", ""))

    @property
    def notice(self) -> str:
        """Why its reference, or failing that its recipient, is refused."""
        if self.tracking_number:
            message = _("%(reference)s already has the label %(number)s, which a restore from a backup left out.")
        else:
            message = _("%(reference)s may already have a label, which a restore from a backup left out.")
        recipient = self.recipient_fields.get("name") or self.recipient_fields.get("company")
        return message % {"reference": self.reference or recipient, "number": self.tracking_number}


class RestoreGap(models.Model):
    """The time that a restore lost, where the replaced database could not list what was bought in it."""

    since = models.DateTimeField()
    until = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, help_text="When an admin said that the list is complete.")
    closed_by = models.CharField(max_length=160, blank=True)

    def __str__(self) -> str:
        return f"Gap until {self.until}"

    @classmethod
    def latest(cls) -> "RestoreGap | None":
        return next(iter(_latest_gap()), None)

    @property
    def is_open(self) -> bool:
        return self.closed_at is None


_latest_gap = compiled(lambda: RestoreGap.objects.order_by("-pk")[:1])
