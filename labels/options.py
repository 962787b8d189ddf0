"""What a shipment asks of the carrier beyond carrying it. An option is honored or refused, and never dropped."""

from dataclasses import dataclass, fields
from datetime import date
from typing import Annotated

from django.db import models
from django.utils.translation import gettext_lazy as _

from labels.money import Money
from labels.serialization import Serializable, omitted_when

NO_OPTION = "none"  # On an order, it overrules a rule that would set the option.


class Signature(models.TextChoices):
    REQUIRED = "required", _("Signature")
    ADULT = "adult", _("Adult signature")


class Packaging(models.TextChoices):
    """A carrier's own packaging. Only that carrier's services can take it."""

    USPS_FLAT_RATE_ENVELOPE = "usps_flat_rate_envelope", _("USPS Flat Rate Envelope")
    USPS_LEGAL_FLAT_RATE_ENVELOPE = "usps_legal_flat_rate_envelope", _("USPS Legal Flat Rate Envelope")
    USPS_PADDED_FLAT_RATE_ENVELOPE = "usps_padded_flat_rate_envelope", _("USPS Padded Flat Rate Envelope")
    USPS_SMALL_FLAT_RATE_BOX = "usps_small_flat_rate_box", _("USPS Small Flat Rate Box")
    USPS_MEDIUM_FLAT_RATE_BOX = "usps_medium_flat_rate_box", _("USPS Medium Flat Rate Box")
    USPS_LARGE_FLAT_RATE_BOX = "usps_large_flat_rate_box", _("USPS Large Flat Rate Box")
    FEDEX_ENVELOPE = "fedex_envelope", _("FedEx Envelope")
    FEDEX_PAK = "fedex_pak", _("FedEx Pak")
    UPS_LETTER = "ups_letter", _("UPS Letter")
    UPS_PAK = "ups_pak", _("UPS Pak")

    @property
    def carrier(self) -> str:
        """In lower case, such as `usps`."""
        return str(self.value).partition("_")[0]


class DutyPayer(models.TextChoices):
    RECIPIENT = "recipient", _("The recipient")
    SENDER = "sender", _("The sender")


@dataclass(frozen=True, slots=True, kw_only=True)
class ShipmentOptions(Serializable):
    signature: Annotated[Signature | None, omitted_when(None)] = None
    insurance: Annotated[Money | None, omitted_when(None)] = None  # The insured value, not the fee.
    packaging: Annotated[Packaging | None, omitted_when(None)] = None
    ship_date: Annotated[date | None, omitted_when(None)] = None  # A day that has passed by the purchase means today.
    duties_paid_by: Annotated[DutyPayer, omitted_when(DutyPayer.RECIPIENT)] = DutyPayer.RECIPIENT
    # The sender's tax numbers. They are set only on a shipment whose customs declaration needs them.
    ioss_number: Annotated[str, omitted_when("")] = ""
    vat_number: Annotated[str, omitted_when("")] = ""
    eori_number: Annotated[str, omitted_when("")] = ""

    @property
    def in_use(self) -> frozenset[str]:
        """The names of the options that are set."""
        return frozenset(each.name for each in fields(self) if getattr(self, each.name) != each.default)


NO_OPTIONS = ShipmentOptions()
ALL_OPTIONS = frozenset(each.name for each in fields(ShipmentOptions))
TAX_NUMBERS = ("ioss_number", "vat_number", "eori_number")
OPTION_TITLES = {
    "signature": _("Signature"),
    "insurance": _("Insured value"),
    "packaging": _("Packaging"),
    "ship_date": _("Ship date"),
    "duties_paid_by": _("Duties paid by"),
    "ioss_number": _("IOSS number"),
    "vat_number": _("VAT number"),
    "eori_number": _("EORI number"),
}
