"""Stored quotes and estimates, shown when a provider cannot give live prices."""

from decimal import Decimal

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Quote(models.Model):
    """A provider's latest rates for one lane: an origin, a destination, a weight, a size and options."""

    provider = models.ForeignKey("labels.Provider", on_delete=models.CASCADE, related_name="+", db_index=False)
    lane = models.CharField(max_length=32, help_text="A digest of the two postcodes, the weight and the size.")
    rates = models.JSONField()
    at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="quote_one_per_lane", fields=["provider", "lane"])]

    def __str__(self) -> str:
        return f"Quote of {self.at}"


class Estimate(models.Model):
    """One row of an admin's price table. The narrowest region and then the lowest weight that fit are used."""

    provider = models.ForeignKey(
        "labels.Provider", verbose_name=_("provider"), on_delete=models.CASCADE, related_name="estimates"
    )
    service = models.CharField(
        _("service"), max_length=60, help_text=_("As the register page names it, such as USPS Priority.")
    )
    country = models.CharField(
        _("country"),
        max_length=2,
        blank=True,
        validators=[RegexValidator(r"^[A-Z]{2}\Z", _("Give two capital letters, such as US."))],
        help_text=_("Empty: anywhere."),
    )
    region = models.CharField(
        _("region"), max_length=10, blank=True, help_text=_("A state's code or the start of a postal code.")
    )
    up_to_g = models.PositiveIntegerField(_("up to (g)"))
    amount = models.DecimalField(
        _("amount"), max_digits=10, decimal_places=2, validators=[MinValueValidator(Decimal(0))]
    )
    currency = models.CharField(
        _("currency"),
        max_length=3,
        validators=[RegexValidator(r"^[A-Z]{3}\Z", _("Give three capital letters, such as USD."))],
    )
    days = models.PositiveSmallIntegerField(_("days"), null=True, blank=True)

    class Meta:
        verbose_name = _("estimate")
        verbose_name_plural = _("estimates")
        ordering = ["provider", "service", "country", "region", "up_to_g"]

    def __str__(self) -> str:
        return gettext("%(service)s up to %(grams)s g") % {"service": self.service, "grams": self.up_to_g}
