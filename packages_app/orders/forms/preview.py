"""The preview's fields. They are stored as typed; what they come to is for the plan to say."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from labels.models import Provider
from labels.shipment import CHEAPEST, FASTEST
from packages_app.common.fields import text_field, whole_number
from packages_app.imports import TARGETS
from packages_app.models import Sender
from packages_app.orders.choices import Choices
from packages_app.orders.services import BATCH_SERVICE, known_services
from packages_app.packages.forms.provider_sender import ProviderSenderForm
from packages_app.validation import MAX_LENGTHS, clean_text, country_choices

MAX_WEIGHT_TEXT = 40


def _units(*names: str) -> list[tuple[str, Any]]:
    return [("", _("Not set")), *zip(names, names, strict=True)]


class SettingsForm(ProviderSenderForm):
    service = text_field(_("Service"), max_length=MAX_LENGTHS["service"], placeholder=_("The usual one"))
    country = forms.ChoiceField(label=_("Country"), choices=lambda: [("", ""), *country_choices()], required=False)
    weight = text_field(_("Package weight"), max_length=MAX_WEIGHT_TEXT, placeholder=_("e.g. 500 g"))
    weight_unit = forms.ChoiceField(label=_("Unit of weights"), choices=_units("g", "kg", "oz", "lb"), required=False)
    length_unit = forms.ChoiceField(label=_("Unit of sizes"), choices=_units("mm", "cm", "in"), required=False)
    currency = text_field(_("Currency"), max_length=3, placeholder=_("e.g. USD"))

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.services: list[str] = []

    def offer_services(self, provider: Provider) -> None:
        """For a provider with rates. Any other takes whatever name is typed."""
        self.services = known_services(provider)
        usual = _("The usual one") if provider.adapter.may_draw else _("Cheapest")
        options = dict(self._options(self.data["service"]))
        if not provider.adapter.may_draw:
            del options[CHEAPEST]  # It is what a carrier's API is asked for when nothing is said.
        self.fields["service"].widget = forms.Select(choices=[("", usual), *options.items()])

    def options_for_method(self, chosen: str) -> list[tuple[str, Any]]:
        return [(BATCH_SERVICE, _("The batch's service")), *self._options(chosen)]

    def _options(self, chosen: str) -> list[tuple[str, Any]]:
        names = sorted({*self.services, chosen} - {"", BATCH_SERVICE, CHEAPEST, FASTEST})
        return [(CHEAPEST, _("Cheapest")), (FASTEST, _("Fastest")), *zip(names, names, strict=True)]

    def source(self) -> tuple[Provider, Sender] | None:
        provider, sender = self.chosen_provider, self.chosen_sender
        return (provider, sender) if provider and sender else None


def update_choices(choices: Choices, sent: QueryDict) -> None:
    """A page shows only some rows, so only what was sent is changed."""
    form = SettingsForm(sent)
    form.is_valid()  # A choice that is not on offer is left out.
    settings = {name: value for name, value in form.cleaned_data.items() if name in sent}
    service = settings.pop("service", None)
    choices.settings |= settings
    # The page showed one provider's services, even if another has just been chosen.
    if (provider := sent.get("services_of", "")) in form.providers:
        if service is not None:
            choices.service[provider] = clean_text(service)
        chosen = {
            key: clean_text(name)[: MAX_LENGTHS["service"]] for key, name in _with_prefix(sent, "method-").items()
        }
        choices.methods.setdefault(provider, {}).update({key: name for key, name in chosen.items() if name})
    for prefix, weights in (("weight-", choices.row_weights), ("sku-", choices.sku_weights)):
        for key, text in _with_prefix(sent, prefix).items():
            weights.pop(key, None)
            if text := clean_text(text)[:MAX_WEIGHT_TEXT]:
                weights[key] = text
    offered, ticked = ({*filter(None, map(whole_number, sent.getlist(name)))} for name in ("repeat", "again"))
    choices.ship_again = sorted(set(choices.ship_again) - offered | ticked)


def updated_mapping(mapping: dict[int, str], sent: QueryDict, width: int) -> dict[str, str]:
    changed = {str(column): mapping.get(column, "") for column in range(width)}
    for column, target in _with_prefix(sent, "column-").items():
        if column in changed:
            changed[column] = target
    return {column: target for column, target in changed.items() if target in TARGETS}


def _with_prefix(sent: QueryDict, prefix: str) -> dict[str, str]:
    return {clean_text(name.removeprefix(prefix)): str(sent[name]) for name in sent if name.startswith(prefix)}
