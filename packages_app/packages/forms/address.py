"""An address form, with the field labels of its country. Unless overridden, it validates a sender's address."""

from dataclasses import fields
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from labels.shipment import Address
from packages_app.common.fields import LongSelect, text_field
from packages_app.packages.senders import clean_sender
from packages_app.validation import address_form_rules, country_choices

SENDER_FIELDS = tuple(field.name for field in fields(Address))
ADDRESS_FIELDS = tuple(name for name in SENDER_FIELDS if name != "state_registration")


class AddressForm(forms.Form):
    use_required_attribute = False

    name = text_field(_("Name"))
    company = text_field(_("Company"))
    country = forms.ChoiceField(label=_("Country"), choices=lambda: [("", ""), *country_choices()], widget=LongSelect)
    street1 = text_field(_("Street"))
    number = text_field(_("Number"))
    street2 = text_field(_("Apt, suite"))
    district = text_field(_("District"))
    city = text_field(_("City"))
    state = text_field(_("State"), list="states")
    postal_code = text_field(_("Postal code"))
    phone = text_field(_("Phone"), inputmode="tel")
    email = text_field(_("Email"), inputmode="email")
    tax_id = text_field(_("Tax ID"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.describe_address()

    def describe_address(self) -> None:
        rules = address_form_rules(self["country"].value() or "")
        self.states = rules.states
        self.unused = [field for field in ADDRESS_FIELDS if field not in rules.shown]
        self.optional = [field for field in ADDRESS_FIELDS if field not in rules.required]
        for field, caption in rules.labels.items():
            self.fields[field].label = self[field].label = caption

    def __str__(self) -> SafeString:
        return render_to_string("packages/_address.html", {"form": self})

    __html__ = __str__

    @property
    def raw_address(self) -> dict[str, str]:
        return {field: self.cleaned_data.get(field, "") for field in ADDRESS_FIELDS}

    def clean(self) -> dict[str, Any]:
        try:
            self.check_address()
        except ValidationError as error:
            for field, messages in error.message_dict.items():
                if field not in self.errors:
                    self.add_error(field, messages[0])
        return self.cleaned_data

    def check_address(self) -> Address:
        return clean_sender(self.raw_address)


class SenderAddressForm(AddressForm):
    state_registration = text_field(
        _("State registration"), help_text=_("The inscrição estadual, in Brazil. It is needed to ship with an NF-e.")
    )

    def describe_address(self) -> None:
        super().describe_address()
        self.optional.append("state_registration")

    @property
    def raw_address(self) -> dict[str, str]:
        return {field: self.cleaned_data.get(field, "") for field in SENDER_FIELDS}
