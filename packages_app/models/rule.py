"""A rule such as "under 1 lb: mailer". Every condition that it has must hold."""

from dataclasses import dataclass
from decimal import Decimal

from django.db import models
from django.utils.translation import gettext_lazy as _

from labels.models.fields import TypedJSONField
from labels.options import DutyPayer, Packaging, Signature


@dataclass(frozen=True, slots=True, kw_only=True)
class Conditions:
    """A list holds alternatives, and an empty one allows anything. Texts are compared without case or accents."""

    sources: tuple[str, ...] = ()
    shipping_methods: tuple[str, ...] = ()  # Each may be a part of the method's name.
    countries: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    postcode_prefixes: tuple[str, ...] = ()
    international: bool | None = None
    po_box: bool | None = None
    weight_from_g: int | None = None  # Weights leave out the box, which a rule may be about to choose.
    weight_under_g: int | None = None
    value_over: Decimal | None = None
    value_up_to: Decimal | None = None
    currency: str = ""
    skus: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


class Rule(models.Model):
    name = models.CharField(_("name"), max_length=100)
    position = models.PositiveIntegerField(default=0, help_text="A later rule overrides an earlier one.")
    is_active = models.BooleanField(_("active"), default=True)
    conditions = TypedJSONField(Conditions, omit_defaults=True, default=dict)

    provider = models.ForeignKey("labels.Provider", null=True, blank=True, on_delete=models.PROTECT, related_name="+")
    service = models.CharField(_("service"), max_length=100, blank=True)
    box = models.ForeignKey("BoxPreset", null=True, blank=True, on_delete=models.PROTECT, related_name="+")
    sender = models.ForeignKey("Sender", null=True, blank=True, on_delete=models.PROTECT, related_name="+")
    signature = models.CharField(_("Signature"), max_length=20, choices=Signature, blank=True)
    insures = models.BooleanField(_("insure for the order's value"), default=False)
    packaging = models.CharField(_("Packaging"), max_length=40, choices=Packaging, blank=True)
    duties_paid_by = models.CharField(_("Duties paid by"), max_length=20, choices=DutyPayer, blank=True)
    holds = models.BooleanField(_("hold the order"), default=False)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.name
