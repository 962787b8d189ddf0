"""The form that registers or corrects a package. The rules are in `packages.shipments`."""

import uuid
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labels import units
from labels.models import Provider
from labels.money import currency_of
from labels.pricing.services import known_services
from labels.shipment import CHEAPEST, FASTEST, Address, Shipment
from packages_app.common.fields import text_field
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import BoxPreset, Package, Sender
from packages_app.packages import customs, quotes
from packages_app.packages.address_check import read_residential
from packages_app.packages.forms.address import ADDRESS_FIELDS, AddressForm
from packages_app.packages.forms.customs import LineForm, blank_line, filled_lines
from packages_app.packages.forms.initial import FORM_FIELD_BY_PATH, package_initial
from packages_app.packages.forms.options import OPTION_FIELDS, OptionsForm
from packages_app.packages.forms.parcel import ParcelForm
from packages_app.packages.options import clean_options
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import MAX_BOXES, validate_shipment
from packages_app.validation import clean_address
from packages_app.validation.borders import crosses_border
from packages_app.validation.customs import CONTENTS

CONTACT_FIELDS = frozenset({"name", "company", "phone", "email", "tax_id"})  # A price does not depend on these.
REMEMBERED_FIELDS = ("provider", "sender", "preset", "weight_unit")
SIZE_FIELDS = ("length", "width", "height", "preset_name", "service", "own_service")
EXTRA_FIELDS = ("is_return", "invoice_number", "notes")
RESTORED_HIDDEN = forms.HiddenInput({"data-restored": True})  # Comes back with what was typed, after signing in again.


class PackageForm(AddressForm, ParcelForm, OptionsForm):
    max_boxes = MAX_BOXES

    token = forms.CharField(widget=RESTORED_HIDDEN, initial=uuid.uuid4, required=False)
    label_id = forms.IntegerField(widget=RESTORED_HIDDEN, required=False)
    reference = text_field(_("Reference"), help_text=_("An order number, for example."))
    ship_again = forms.CharField(required=False)  # The reference that the operator agreed to repeat, or "-" for none.
    service = forms.CharField(label=_("Service"), required=False, widget=forms.Select)
    own_service = text_field(_("Name of the service"), help_text=_("This provider has no list of services."))
    residential = forms.CharField(widget=forms.HiddenInput, required=False)  # The address check's answer.
    is_return = forms.BooleanField(label=_("A return, from the customer to us"), required=False)
    invoice_number = text_field(_("Invoice number"), help_text=_("Such as an NF-e's number or access key."))
    notes = forms.CharField(
        label=_("Notes"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Up to 3 lines. Both are printed on your own labels, not on a carrier's."),
    )
    quote = forms.CharField(widget=RESTORED_HIDDEN, required=False)
    provider_from_price = forms.BooleanField(widget=RESTORED_HIDDEN, required=False)
    contents = forms.ChoiceField(label=_("Contents"), choices=list(CONTENTS.items()), required=False)
    currency = text_field(_("Currency"))

    def __init__(
        self,
        data: Any = None,
        *,
        package: Package | None = None,
        preferences: Mapping[str, str] | None = None,
        **prefilled: Any,
    ) -> None:
        self.presets = {str(preset.pk): preset for preset in BoxPreset.objects.all()}
        preferences = preferences or {}
        sender = self.senders.get(preferences.get("sender", "")) or next(iter(self.senders.values()), None)
        home_country = sender.address.country if sender else ""
        currency = currency_of(home_country)
        initial: dict[str, Any] = {"currency": currency, "insurance_currency": currency, "country": home_country}
        initial |= {name: preferences[name] for name in REMEMBERED_FIELDS if name in preferences}
        initial["size_unit"] = units.size_unit()
        if initial.get("weight_unit") not in (("lb", "oz") if units.uses_pounds() else ("kg", "g")):
            initial["weight_unit"] = units.weight_unit()
        if package:
            initial |= package_initial(package, self.presets.values(), initial["weight_unit"], initial["size_unit"])
            if package.label and str(package.label.provider_id) not in self.providers:
                initial["service"] = ""  # It belongs to a provider that is no longer offered.
        super().__init__(data, initial=initial | prefilled)
        self.home_country, self.customs_problem = home_country, ""
        self.lines = filled_lines(initial if data is None else data)
        self.init_parcel_fields(data)

    def clean_provider(self) -> Provider | None:
        return self.chosen_provider

    def clean_sender(self) -> Sender | None:
        return self.chosen_sender

    @cached_property
    def _services(self) -> dict[str, list[str]]:
        return {pk: known_services(provider) for pk, provider in self.providers.items()}

    @property
    def service_list(self) -> forms.BoundField:
        """The service field with its choices, which take queries and so are read only to show it."""
        choices: list[Any] = [("", _("Default service"))]
        choices += [(CHEAPEST, _("Cheapest")), (FASTEST, _("Fastest"))]
        titles = dict(self.fields["provider"].choices)  # type: ignore[attr-defined]
        chosen = str(self.chosen_provider and self.chosen_provider.pk)
        if (current := self["service"].value()) and current not in (CHEAPEST, FASTEST, *self._services.get(chosen, ())):
            choices.append((current, current))
        # The chosen provider comes first, so that a name that two providers share is selected in its group.
        for pk in sorted(self.providers, key=lambda pk: pk != chosen):
            choices += [(titles[pk], [(name, name) for name in self._services[pk]])] if self._services[pk] else []
        self.fields["service"].widget.choices = choices
        return self["service"]

    @property
    def providers_with_prices(self) -> str:
        return " ".join(
            pk for pk, provider in self.providers.items() if self._services[pk] or not provider.adapter.offline
        )

    @property
    def providers_without_services(self) -> str:
        return " ".join(pk for pk, names in self._services.items() if not names)

    @property
    def customs_need(self) -> str:
        """`required`, `optional`, `contents` or `none`, for the address as far as it is typed."""
        provider, sender = self.chosen_provider, self.chosen_sender
        recipient = clean_address({field: self[field].value() or "" for field in ADDRESS_FIELDS})[0]
        if not (provider and sender):
            return "none"
        if customs.needs_contents(provider, sender.address, recipient, (self["invoice_number"].value() or "").strip()):
            return "contents"
        if not crosses_border(sender.address, recipient):
            return "none"
        return "required" if customs.is_required(provider, sender.address, recipient) else "optional"

    @property
    def extra_line(self) -> LineForm:
        last = str(self.lines[-1].prefix).removeprefix("line-") if self.lines else -1
        return blank_line(int(last) + 1, self.home_country)

    @property
    def empty_line(self) -> LineForm:
        return blank_line("__n__", self.home_country)

    @property
    def shows_size(self) -> bool:
        return any(self[name].value() or self[name].errors for name in SIZE_FIELDS)

    @property
    def shows_extras(self) -> bool:
        return any(self[name].value() for name in EXTRA_FIELDS) or self.customs_need == "contents"

    def is_valid(self) -> bool:
        return super().is_valid() and not any(part.errors for part in (*self.lines, *self.boxes))

    def partial_address(self) -> Address | None:
        """The recipient, if its location fields are valid. The name and contacts may still be missing."""
        return None if self.errors.keys() & set(ADDRESS_FIELDS) - CONTACT_FIELDS else clean_address(self.raw_address)[0]

    def partial_shipment(self) -> Shipment | None:
        """The shipment, if enough of the form is valid to ask for prices."""
        provider, sender = self.chosen_provider, self.chosen_sender
        if not (provider and sender and self.partial_address()) or self.errors.keys() & FORM_FIELD_BY_PATH.values():
            return None
        shipment, problems = validate_shipment(self._unquoted_input, sender, provider)
        if (
            self.errors.keys() & set(OPTION_FIELDS)
            or clean_options(shipment.options, shipment.sender, shipment.recipient)[1]
        ):
            return None
        return replace(shipment, customs=None) if any(path.startswith("customs") for path in problems) else shipment

    def check_address(self) -> Address:
        address, problems = clean_address(self.raw_address)
        self.add_first_errors(problems)
        return address

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        self.clean_measures()
        cleaned["service"] = cleaned.get("own_service") or cleaned.get("service", "")
        for line in self.lines if self.boxes else ():
            if line.piece > len(self.boxes) + 1:
                line.add_error("box", _("There is no such box."))
        return cleaned

    def lines_of_box(self, piece: int) -> list[LineForm]:
        if not self.boxes:
            return self.lines
        return [line for line in self.lines if line.piece == piece]

    def _customs_of_box(self, piece: int) -> dict[str, Any] | None:
        lines = [line.cleaned_data if line.is_valid() else {} for line in self.lines_of_box(piece)]
        cleaned = self.cleaned_data
        return (
            {"contents": cleaned.get("contents"), "currency": cleaned.get("currency"), "lines": lines}
            if lines
            else None
        )

    @property
    def _content(self) -> dict[str, Any]:
        """The form in the shape of an API body. Its digest is stored as part of the idempotency key."""
        cleaned = self.cleaned_data
        return {
            "recipient": self.raw_address,
            **{name: cleaned.get(name, "") for name in ("reference", "service", "invoice_number")},
            "is_return": cleaned.get("is_return", False),
            **self.measures,
            "notes": cleaned.get("notes", "").splitlines(),
            "customs": self._customs_of_box(1),
            **({"options": options} if (options := self.chosen_options) else {}),
            "more_boxes": [
                self.measures | box.measures | {"customs": self._customs_of_box(piece)}
                for piece, box in enumerate(self.boxes, 2)
            ],
        }

    @property
    def remembered_values(self) -> dict[str, str]:
        """The values to remember in the operator's preferences. A chosen price is for this package alone."""
        values = {name: self.data.get(name, "") for name in REMEMBERED_FIELDS}
        if self.cleaned_data["provider_from_price"]:
            del values["provider"]
        return {name: value for name, value in values.items() if value or not name.endswith("_unit")}

    @property
    def _unquoted_input(self) -> ShipmentInput:
        given = ShipmentInput.from_json(self._content)
        given.residential = read_residential(
            self.cleaned_data.get("residential", ""), clean_address(self.raw_address)[0]
        )
        return given

    @property
    def shipment_input(self) -> ShipmentInput:
        given = self._unquoted_input
        signed, provider = self.cleaned_data["quote"], self.chosen_provider
        if signed and provider and (shipment := self.partial_shipment()):
            given.quoted = quotes.read_signed(signed, shipment, provider.pk)
        return given

    @property
    def allows_duplicate(self) -> bool:
        return bool(self.cleaned_data["ship_again"] == (self.cleaned_data["reference"] or "-"))

    @property
    def idempotency_key(self) -> IdempotencyKey:
        """The content is part of the key: a form sent again from the Back button, changed, is a new package.

        The quote and the address check are not, since either may arrive between the two halves of a double click.
        """
        content = [self._content, *(self.data.get(field) for field in ("provider", "sender", "ship_again"))]
        return IdempotencyKey.of(["form", self.cleaned_data["token"], content], content)
