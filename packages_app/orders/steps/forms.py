"""The steps' fields. One that is left empty changes nothing."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from labels.pricing.services import default_service_title, known_services
from packages_app.orders.resolving.services import BY_RATE, DEFAULT_SERVICE
from packages_app.orders.steps.methods import Method
from packages_app.orders.steps.weights import UnweighedProduct
from packages_app.orders.weight_field import WeightField
from packages_app.validation import MAX_LENGTHS, clean_text
from packages_app.validation.measures import weight_hint


def _weight_field(label: Any) -> WeightField:
    field = WeightField(label=label, required=False)
    field.widget.attrs["class"] = "weight"
    return field


class WeightsForm(forms.Form):
    rest = _weight_field(_("Weight of one package"))
    last_order = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**62)

    def __init__(self, data: QueryDict | None, products: Sequence[UnweighedProduct], last_order: int) -> None:
        super().__init__(data, initial={"last_order": last_order}, auto_id=True)
        for product in products:
            self.fields[f"sku-{product.sku}"] = _weight_field(product.sku)
        self.weight_hint = weight_hint()
        self.products = [(product, self[f"sku-{product.sku}"]) for product in products]

    def grams_by_sku(self) -> dict[str, int]:
        return {product.sku: grams for product, field in self.products if (grams := self.cleaned_data[field.name])}


class ServicesForm(forms.Form):
    def __init__(self, data: QueryDict | None, methods: Sequence[Method]) -> None:
        super().__init__(data, auto_id=True)
        self.methods = methods
        self.known = {provider: known_services(provider) for provider in {method.provider for method in methods}}
        defaults = {provider: default_service_title(provider) for provider in self.known}
        for method in methods:
            names = sorted({*self.known[method.provider], method.service} - {"", DEFAULT_SERVICE, *BY_RATE})
            choices = [
                *([] if method.service else [("", _("Choose a service"))]),
                *BY_RATE.items(),
                (DEFAULT_SERVICE, defaults[method.provider]),
                *zip(names, names, strict=True),
            ]
            self.fields[method.field_name] = forms.CharField(
                required=False,
                max_length=MAX_LENGTHS["service"],
                initial=method.service,
                widget=forms.Select({"data-provider": method.provider.pk}, choices),
            )

    def rows(self, *, decided: bool) -> list[tuple[Method, forms.BoundField]]:
        return [(method, self[method.field_name]) for method in self.methods if bool(method.service) == decided]

    def changes(self) -> list[tuple[Method, str]]:
        chosen = ((method, clean_text(self.cleaned_data[method.field_name])) for method in self.methods)
        return [(method, service) for method, service in chosen if service not in ("", method.service)]
