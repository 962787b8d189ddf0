"""The package form's options. None is remembered from one package to the next."""

from datetime import date
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _

from labels.money import Money
from labels.options import OPTION_TITLES, DutyPayer, Packaging, ShipmentOptions, Signature
from packages_app.common.fields import text_field
from packages_app.packages.forms.provider_sender import ProviderSenderForm
from packages_app.packages.options import today
from packages_app.validation.customs import read_amount

OPTION_FIELDS = ("signature", "insurance", "packaging", "ship_date", "duties_paid_by")


class OfferedOption(NamedTuple):
    field: forms.BoundField
    providers: str  # The ids of those that offer it, separated by spaces.


def _choice(name: str, choices: list[tuple[str, Any]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=OPTION_TITLES[name], choices=choices, required=False)


def checked_ship_date(day: date | None) -> str:
    if day and day < today():
        raise forms.ValidationError(_("That day has passed."))
    return day.isoformat() if day else ""


class OptionsForm(ProviderSenderForm):
    signature = _choice("signature", [("", _("No signature")), *Signature.choices])
    insurance = text_field(OPTION_TITLES["insurance"], max_length=40, help_text=_("For each box."), inputmode="decimal")
    insurance_currency = text_field(_("Currency"), max_length=3)
    packaging = _choice("packaging", [("", _("Our own")), *Packaging.choices])
    ship_date = forms.DateField(
        label=OPTION_TITLES["ship_date"],
        required=False,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text=_("Empty: today."),
    )
    duties_paid_by = _choice("duties_paid_by", [("", DutyPayer.RECIPIENT.label), ("sender", DutyPayer.SENDER.label)])

    def clean_insurance(self) -> str:
        if not (text := self.cleaned_data["insurance"]):
            return ""
        if (amount := read_amount(text)) is None:
            raise forms.ValidationError(_("Give an amount, such as 200 or 49.90."))
        return str(amount)

    def clean_ship_date(self) -> str:
        return checked_ship_date(self.cleaned_data["ship_date"])

    @property
    def chosen_options(self) -> dict[str, Any]:
        """In the shape of an API body."""
        chosen = {name: value for name in OPTION_FIELDS if (value := self.cleaned_data.get(name))}
        if amount := chosen.get("insurance"):
            chosen["insurance"] = {
                "amount": amount,
                "currency": self.cleaned_data.get("insurance_currency", "").upper(),
            }
        return chosen

    @property
    def offered_options(self) -> list[OfferedOption]:
        """One that is set stays on the form, so that a person can take it off."""
        supported = {pk: each.adapter.supported_options(each) for pk, each in self.providers.items()}
        options = (
            OfferedOption(self[name], " ".join(pk for pk, names in supported.items() if name in names))
            for name in OPTION_FIELDS
        )
        return [option for option in options if option.providers or option.field.value() or option.field.errors]

    @property
    def shows_options(self) -> bool:
        return any(self[name].value() or self[name].errors for name in OPTION_FIELDS)


def options_initial(options: ShipmentOptions) -> dict[str, str]:
    values = {name: value for name, value in options.to_json().items() if name in OPTION_FIELDS}
    if options.ship_date and options.ship_date < today():
        del values["ship_date"]
    return values | insurance_initial(options.insurance)


def insurance_initial(insured: Money | None) -> dict[str, str]:
    return {"insurance": str(insured.amount), "insurance_currency": insured.currency} if insured else {}
