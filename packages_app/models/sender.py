"""Where packages are sent from."""

from typing import Any

from django.db import models, transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from labels.models import SiteSettings, Units
from labels.shipment import Address


class Sender(models.Model):
    title = models.CharField(
        _("title"), max_length=60, unique=True, help_text=_("What operators call it. Not printed.")
    )
    is_default = models.BooleanField(_("default"), default=False)
    slip_footer = models.TextField(
        _("packing slip footer"),
        max_length=600,
        blank=True,
        help_text=_("Such as your thanks, or how to return an item."),
    )
    address_fields = models.JSONField(editable=False)
    ioss_number = models.CharField(
        _("IOSS number"), max_length=20, blank=True, help_text=_("Sent with goods sold into the EU, up to 150 EUR.")
    )
    vat_number = models.CharField(
        _("VAT number"), max_length=20, blank=True, help_text=_("Sent with customs declarations.")
    )
    eori_number = models.CharField(
        _("EORI number"), max_length=20, blank=True, help_text=_("Sent with customs declarations.")
    )

    class Meta:
        verbose_name = _("sender")
        verbose_name_plural = _("senders")
        ordering = ["-is_default", "pk"]
        constraints = [
            models.UniqueConstraint(name="sender_one_default", fields=["is_default"], condition=Q(is_default=True))
        ]

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        others = Sender.objects.filter(is_default=True).exclude(pk=self.pk)
        with transaction.atomic():
            if self.is_default:
                others.update(is_default=False)
            else:
                self.is_default = not others.exists()
            super().save(*args, **kwargs)
            if not SiteSettings.objects.exists():  # Until someone chooses, the first sender's country decides.
                SiteSettings(units=Units.of_country(self.address_fields.get("country", ""))).save()

    @property
    def address(self) -> Address:
        return Address(**self.address_fields)
