"""One call to a provider, saved before it is sent. It holds no API key, and no address unless a reply quotes one."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class CallKind(models.TextChoices):
    DRAFT = "draft", _("Prepare")
    BUY = "buy", _("Buy")
    LOOK_UP = "look_up", _("Look up")
    COMPLETE = "complete", _("Complete")
    FETCH = "fetch", _("Fetch the file")


class Outcome(models.TextChoices):
    DONE = "done", _("Done")
    REFUSED = "refused", _("Refused")
    ACCOUNT = "account", _("Account trouble")
    THROTTLED = "throttled", _("Throttled")
    NOT_PROCESSED = "not_processed", _("Not processed")
    IN_DOUBT = "in_doubt", _("In doubt")


class Attempt(models.Model):
    label = models.ForeignKey(
        "labels.Label", verbose_name=_("label"), on_delete=models.CASCADE, related_name="attempts"
    )
    provider = models.ForeignKey(
        "labels.Provider", verbose_name=_("provider"), on_delete=models.PROTECT, related_name="+", db_index=False
    )
    call = models.CharField(_("call"), max_length=10, choices=CallKind)
    url = models.CharField(_("URL"), max_length=500)
    account = models.UUIDField(_("account"))
    key = models.UUIDField(_("key"))
    traits = models.JSONField(_("traits"), help_text=_("The provider's retry and look-up traits when this was sent."))
    started_at = models.DateTimeField(_("started at"), db_index=True)
    deadline = models.DateTimeField(_("deadline"))

    ended_at = models.DateTimeField(_("ended at"), null=True)
    duration_ms = models.PositiveIntegerField(_("duration (ms)"), null=True)
    outcome = models.CharField(
        _("outcome"), max_length=20, choices=Outcome, blank=True, help_text=_("Empty: no result was recorded.")
    )
    http_status = models.PositiveSmallIntegerField(_("HTTP status"), null=True)
    message = models.TextField(_("message"), blank=True)
    tracking_number = models.CharField(_("tracking number"), max_length=100, blank=True)
    unsettled = models.BooleanField(
        _("unsettled"), default=False, help_text=_("A purchase that may have gone through.")
    )
    timer = models.JSONField(
        default=dict, db_default={}, help_text="While unsettled: the real time since it ended or, failing that, began."
    )

    class Meta:
        verbose_name = _("attempt")
        verbose_name_plural = _("attempts")
        indexes = [
            models.Index(name="attempt_unsettled", fields=["label"], condition=Q(unsettled=True)),
            # For the admin's filters, which would otherwise read every attempt to find a rare kind.
            models.Index(name="attempt_not_done", fields=["outcome", "id"], condition=~Q(outcome=Outcome.DONE)),
            models.Index(name="attempt_not_buy", fields=["call", "id"], condition=~Q(call=CallKind.BUY)),
            models.Index(name="attempt_unsettled_by_id", fields=["id"], condition=Q(unsettled=True)),
            # The condition is always true. It keeps SQLite from choosing this index for a query that does not state it.
            models.Index(name="attempt_provider", fields=["provider", "id"], condition=Q(provider__gt=0)),
        ]

    def __str__(self) -> str:
        return f"{self.get_call_display()}: {self.get_outcome_display() or gettext('No result').lower()}"

    @property
    def is_restore_placeholder(self) -> bool:
        """Not a real call: it represents any purchase sent after the backup that this database was restored from."""
        return not self.url
