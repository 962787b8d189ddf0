"""A request to a provider to cancel and refund a purchase."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from labels.models.job import Job


class Void(Job):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for the provider")
        REFUNDING = "refunding", _("The refund was asked for, and is not paid yet")
        DONE = "done", _("Voided at the provider")
        BY_HAND = "by_hand", _("Must be voided at the provider by hand")

    label = models.ForeignKey("labels.Label", verbose_name=_("label"), on_delete=models.CASCADE, related_name="voids")
    provider = models.ForeignKey(
        "labels.Provider", verbose_name=_("provider"), on_delete=models.PROTECT, related_name="+"
    )
    account = models.UUIDField(_("account"))
    purchase_id = models.TextField(_("purchase id"))
    tracking_number = models.CharField(_("tracking number"), max_length=100)
    remembered = models.JSONField(default=dict, help_text="Data for asking the provider about the refund.")
    spare = models.BooleanField(_("spare"), default=False, help_text=_("A late second purchase, not the label's own."))
    state = models.CharField(_("state"), max_length=20, choices=State, default=State.WAITING)

    class Meta:
        verbose_name = _("void")
        verbose_name_plural = _("voids")
        indexes = [
            models.Index(name="void_by_hand", fields=["id"], condition=Q(state="by_hand")),
            models.Index(name="void_spare", fields=["created_at"], condition=Q(spare=True)),
        ]

    def __str__(self) -> str:
        return gettext("Void of %(number)s") % {"number": self.tracking_number}
