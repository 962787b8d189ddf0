"""Stored quotes and estimates, shown when a provider cannot give live prices."""

from decimal import Decimal

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models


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

    provider = models.ForeignKey("labels.Provider", on_delete=models.CASCADE, related_name="estimates")
    service = models.CharField(max_length=60, help_text="As the register page names it, such as USPS Priority.")
    country = models.CharField(
        max_length=2,
        blank=True,
        validators=[RegexValidator(r"^[A-Z]{2}\Z", "Give two capital letters, such as US.")],
        help_text="Empty: anywhere.",
    )
    region = models.CharField(max_length=10, blank=True, help_text="A state's code or the start of a postcode.")
    up_to_g = models.PositiveIntegerField("up to (g)")
    amount = models.DecimalField(max_digits=10, decimal_places=2, validators=[MinValueValidator(Decimal(0))])
    currency = models.CharField(
        max_length=3, validators=[RegexValidator(r"^[A-Z]{3}\Z", "Give three capital letters, such as USD.")]
    )
    days = models.PositiveSmallIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["provider", "service", "country", "region", "up_to_g"]

    def __str__(self) -> str:
        return f"{self.service} up to {self.up_to_g} g"
