"""A weight that is typed with its unit, and shown in the site's units."""

from typing import Any

from django import forms

from packages_app.packages.autofill.units import weight_text
from packages_app.validation import parse_weight


class WeightField(forms.Field):
    """Its value is in grams."""

    widget = forms.TextInput({"autocomplete": "off", "maxlength": 60})

    def prepare_value(self, value: Any) -> Any:
        return weight_text(value) if isinstance(value, int) else value

    def to_python(self, value: Any) -> int | None:
        try:
            return parse_weight(value) if value and value.strip() else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
