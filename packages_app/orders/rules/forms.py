"""The rule editor's form."""

import re
from dataclasses import asdict, fields
from typing import Any, cast

from django import forms
from django.db.models import Q
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from labels.models import Provider
from labels.options import DutyPayer, Packaging, Signature
from labels.pricing.services import known_services
from labels.providers.shipment_checks import option_problems
from packages_app.common.fields import offer, text_field
from packages_app.models import MethodService, Rule
from packages_app.models.rule import Conditions
from packages_app.orders.resolving.services import DEFAULT_SERVICE
from packages_app.orders.rules.sentences import SERVICES, sources
from packages_app.orders.weight_field import WeightField
from packages_app.validation import clean_address, clean_text, country_code
from packages_app.validation.customs import read_amount
from packages_app.validation.text import folded

ACTIONS = ("provider", "service", "box", "sender", "signature", "insures", "packaging", "duties_paid_by", "holds")
OPTION_BY_ACTION = {"insures": "insurance"} | {name: name for name in ("signature", "packaging", "duties_paid_by")}
MAX_LIST_LENGTH = 2000


class ListField(forms.CharField):
    """Alternatives, separated by commas."""

    def __init__(self, label: Any, help_text: Any = "") -> None:
        widget = forms.TextInput({"autocomplete": "off"})
        super().__init__(label=label, help_text=help_text, required=False, max_length=MAX_LIST_LENGTH, widget=widget)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        parts = tuple(dict.fromkeys(filter(None, map(clean_text, super().clean(value).split(",")))))
        # Only letters and digits are compared, so a part with none would match every order.
        if bad := next((part for part in parts if not folded(part)), None):
            raise forms.ValidationError(_("“%(value)s” has no letter or digit.") % {"value": bad})
        return parts


class AmountField(forms.Field):
    widget = forms.TextInput({"autocomplete": "off", "inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        if not (text := clean_text(value or "")):
            return None
        if (amount := read_amount(text)) is None:
            raise forms.ValidationError(_("Give an amount, such as 200 or 49.90."))
        return amount


def _yes_or_no(label: Any, yes: Any, no: Any) -> forms.TypedChoiceField:
    choices = [("", _("Any")), ("True", yes), ("False", no)]
    return forms.TypedChoiceField(label=label, choices=choices, coerce="True".__eq__, empty_value=None, required=False)


class RuleForm(forms.ModelForm):
    international = _yes_or_no(_("Destination"), _("Abroad"), _("In the sender's country"))
    po_box = _yes_or_no(_("Kind of address"), _("A PO box"), _("Not a PO box"))
    countries = ListField(_("Countries"))
    states = ListField(_("States"))
    postcode_prefixes = ListField(_("Postal code starts with"))
    weight_from_g = WeightField(label=_("Weighs at least"), required=False, help_text=_("With its unit."))
    weight_under_g = WeightField(label=_("Weighs under"), required=False, help_text=_("Before a box is added."))
    value_over = AmountField(label=_("Worth over"), required=False)
    value_up_to = AmountField(label=_("Worth up to"), required=False)
    currency = text_field(_("Currency"), max_length=3)
    shipping_methods = ListField(_("Shipping method"), _("Any part of its name."))
    skus = ListField(_("SKUs"))
    tags = ListField(_("Tags"))
    sources = forms.MultipleChoiceField(label=_("Comes from"), required=False, widget=forms.CheckboxSelectMultiple)
    service = forms.ChoiceField(
        label=_("Service"), required=False, help_text=_("More are listed as providers price them.")
    )

    class Meta:
        model = Rule
        fields = ["name", *ACTIONS]
        labels = {"provider": _("Provider"), "box": _("Box"), "sender": _("Sender")}

    def __init__(self, data: Any, *, rule: Rule) -> None:
        super().__init__(data, instance=rule, initial=asdict(rule.conditions), label_suffix="")
        for name in ("provider", "box", "sender"):
            cast(forms.ModelChoiceField, self.fields[name]).empty_label = _("Leave as it is")
        for name, kind in (("signature", Signature), ("packaging", Packaging), ("duties_paid_by", DutyPayer)):
            offer(self.fields[name], {"": _("Leave as it is")} | dict(kind.choices))
        providers = Provider.objects.filter(Q(archived=False) | Q(pk=rule.provider_id)).order_by("-is_default", "pk")
        cast(forms.ModelChoiceField, self.fields["provider"]).queryset = providers
        self.services = {provider: _services_of(provider) for provider in providers}
        offer(self.fields["service"], self._service_choices(rule.service))
        names = dict.fromkeys(rule.conditions.sources, str(_("a deleted shop"))) | sources()
        offer(self.fields["sources"], {source: capfirst(name) for source, name in names.items()})

    def _service_choices(self, current: str) -> dict[str, Any]:
        choices: dict[str, Any] = {"": _("Leave as it is")} | {key: capfirst(name) for key, name in SERVICES.items()}
        names = {name for services in self.services.values() for name in services} | {current}
        return choices | {name: name for name in sorted(names - choices.keys())}

    def clean_name(self) -> str:
        name = clean_text(self.cleaned_data["name"])
        if not name:
            raise forms.ValidationError(self.fields["name"].error_messages["required"])
        # An order that is held names its rule, and a form that is sent twice must not make two.
        if Rule.objects.filter(name=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("There is already a rule with this name."))
        return name

    def clean_countries(self) -> tuple[str, ...]:
        codes = {name: country_code(name) or "" for name in self.cleaned_data["countries"]}
        if unknown := next((name for name, code in codes.items() if not code), None):
            raise forms.ValidationError(_("“%(value)s” is not a country.") % {"value": unknown})
        return tuple(dict.fromkeys(codes.values()))

    def clean_currency(self) -> str:
        currency: str = self.cleaned_data["currency"].upper()
        if not re.fullmatch("([A-Z]{3})?", currency):
            raise forms.ValidationError(_("Give a currency's three letters, such as USD."))
        return currency

    def clean(self) -> None:
        super().clean()
        cleaned = self.cleaned_data
        self._clean_states()
        for low, high in (("weight_from_g", "weight_under_g"), ("value_over", "value_up_to")):
            if cleaned.get(low) is not None and cleaned.get(high) is not None and cleaned[low] >= cleaned[high]:
                self.add_error(high, _("It must be above the lower limit, or no order can match."))
        if cleaned.get("currency") and (cleaned.get("value_over"), cleaned.get("value_up_to")) == (None, None):
            self.add_error("currency", _("Give an amount too, or leave the currency out."))
        provider, service = cleaned.get("provider"), cleaned.get("service")
        is_new_pair = {"provider", "service"} & set(self.changed_data)
        if provider and service and is_new_pair and service not in {*SERVICES, *self.services[provider]}:
            self.add_error("service", _("%(provider)s has not offered this service.") % {"provider": provider})
        asked = {option: name for name, option in OPTION_BY_ACTION.items() if cleaned.get(name)}
        if asked.get("duties_paid_by") and cleaned["duties_paid_by"] == DutyPayer.RECIPIENT:
            del asked["duties_paid_by"]  # That is what every provider does.
        for path, message in option_problems(provider, asked.keys()).items() if provider else ():
            self.add_error(asked[path.removeprefix("options.")], message)
        if not any(cleaned.get(name) or name in self.errors for name in ACTIONS):
            self.add_error(None, _("Choose what the rule does."))
        if self.is_complete:
            cleaned["sources"] = tuple(cleaned["sources"])
            self.instance.conditions = Conditions(**{field.name: cleaned[field.name] for field in fields(Conditions)})

    @property
    def is_complete(self) -> bool:
        """Whether the rule can be tried, for which it needs no name."""
        return self.errors.keys() <= {"name"}

    def _clean_states(self) -> None:
        """Stores each state as orders have it, so that "California" matches CA."""
        countries, states = self.cleaned_data.get("countries"), self.cleaned_data.get("states")
        if countries is None or not states:
            return
        if not countries:
            self.add_error("states", _("Give their country too."))
            return
        codes = []
        for state in states:
            cleaned = (clean_address({"country": country, "state": state}) for country in countries)
            found = [address.state for address, problems in cleaned if address.state and "state" not in problems]
            if not found:
                self.add_error("states", _("“%(value)s” is not a state of those countries.") % {"value": state})
                return
            codes += found
        self.cleaned_data["states"] = tuple(dict.fromkeys(codes))


def _services_of(provider: Provider) -> set[str]:
    chosen = MethodService.objects.filter(provider=provider).values_list("service", flat=True)
    return {*known_services(provider), *chosen} - {DEFAULT_SERVICE}
