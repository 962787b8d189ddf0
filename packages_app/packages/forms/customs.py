"""The lines of a customs declaration, as part of the package form. The rules are in `validation.customs`."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from labels.shipment import Customs
from labels.units import format_weight
from packages_app.common.fields import text_field
from packages_app.packages.autofill.units import weight_text
from packages_app.validation import parse_weight

PREFILLED = frozenset({"quantity", "origin_country", "box"})


class LineForm(forms.Form):
    use_required_attribute = False

    description = text_field(_("Item"))
    quantity = forms.IntegerField(
        label=_("Quantity"), required=False, widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "off"})
    )
    unit_value = text_field(_("Value of each"), inputmode="decimal")
    unit_weight_g = text_field(_("Weight of each"), max_length=40, placeholder=lazy(format_weight, str)(227))
    origin_country = text_field(_("Made in"))
    hs_code = text_field(_("Tariff code"), inputmode="numeric")
    sku = text_field(_("SKU"))
    box = forms.IntegerField(
        label=_("In box"),
        required=False,
        min_value=1,
        widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "off"}),
    )

    def clean_unit_weight_g(self) -> int | None:
        try:
            return parse_weight(text) if (text := self.cleaned_data["unit_weight_g"]) else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    @property
    def piece(self) -> int:
        self.is_valid()
        return self.cleaned_data.get("box") or 1

    @property
    def is_filled(self) -> bool:
        return any(str(self[name].value() or "").strip() for name in self.fields.keys() - PREFILLED)


def blank_line(index: int | str, home_country: str) -> LineForm:
    return LineForm(prefix=f"line-{index}", initial={"quantity": 1, "origin_country": home_country, "box": 1})


def filled_lines(data: Mapping[str, Any]) -> list[LineForm]:
    posted = (LineForm(data, prefix=f"line-{index}") for index in posted_indexes(data, "line", "description"))
    return [line for line in posted if line.is_filled]


def posted_indexes(data: Mapping[str, Any], prefix: str, field: str) -> list[int]:
    """The indexes of the posted subforms with this prefix. Removing a subform leaves a gap in them."""
    found = (re.fullmatch(rf"{prefix}-([0-9]{{1,6}})-{field}", name) for name in data)
    return sorted(int(each[1]) for each in found if each)


def customs_initial(customs: Customs | None) -> dict[str, Any]:
    if not customs:
        return {}
    data = {"contents": customs.contents, "currency": customs.currency}
    for index, line in enumerate(customs.to_json()["lines"]):
        weight = weight_text(line["unit_weight_g"]) if line["unit_weight_g"] else ""
        data |= {f"line-{index}-{name}": value for name, value in {**line, "unit_weight_g": weight}.items()}
    return data
