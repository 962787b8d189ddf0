"""An alert lasts from when a problem is noticed until it is resolved. Its deliveries are the messages sent."""

from django.db import models
from django.db.models import Q
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from labels.models import Job


class Alert(models.Model):
    key = models.CharField(max_length=50)
    title = models.TextField(_("title"))
    advice = models.TextField(_("advice"))
    wordings = models.JSONField(default=dict, help_text="The title and advice in each language, once it is raised.")
    url = models.CharField(max_length=200)
    since = models.DateTimeField(_("since"))
    noticed_at = models.DateTimeField()
    raised_at = models.DateTimeField(null=True, help_text="Empty during the grace period.")
    clear_since = models.DateTimeField(null=True, help_text="The trouble has not been seen since.")
    is_open = models.BooleanField(default=True)

    class Meta:
        verbose_name = _("alert")
        verbose_name_plural = _("alerts")
        constraints = [models.UniqueConstraint(name="alert_one_open", fields=["key"], condition=Q(is_open=True))]

    def __str__(self) -> str:
        return self.wording["title"]

    @property
    def wording(self) -> dict[str, str]:
        """In the reader's language. `title` and `advice` are in the site's, as they were sent."""
        return self.wordings.get(get_language(), {"title": self.title, "advice": self.advice})


class AlertDelivery(Job):
    class Kind(models.TextChoices):
        START = "start", _("Start")
        END = "end", _("End")

    alert = models.ForeignKey(Alert, verbose_name=_("alert"), on_delete=models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey(
        "fallback_worker.Channel", verbose_name=_("channel"), on_delete=models.CASCADE, related_name="deliveries"
    )
    kind = models.CharField(_("kind"), max_length=5, choices=Kind)
    sent_at = models.DateTimeField(_("sent at"), null=True)
    refused = models.JSONField(default=dict, help_text="The SMTP code for each recipient that has not got it.")

    class Meta:
        verbose_name = _("alert delivery")
        verbose_name_plural = _("alert deliveries")
        constraints = [models.UniqueConstraint(name="delivery_once", fields=["alert", "channel", "kind"])]

    def __str__(self) -> str:
        return self.get_kind_display()
