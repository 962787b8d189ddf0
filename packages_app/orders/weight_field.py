"""A weight that is typed with its unit, and shown in the unit that the reader weighs in."""

from typing import Any

from django import forms
from django.http import HttpRequest

from packages_app.models import Sender
from packages_app.packages.autofill import preferences
from packages_app.packages.autofill.units import weight_text
from packages_app.validation import parse_weight


def weight_unit_for(request: HttpRequest) -> str:
    if chosen := preferences.for_user(request).choices.get("weight_unit"):
        return "lb" if chosen in ("lb", "oz") else "kg"
    sender = Sender.objects.first()
    return "lb" if sender and sender.address.country == "US" else "kg"


class WeightField(forms.Field):
    """Its value is in grams. The form sets `unit`."""

    unit = "kg"
    widget = forms.TextInput({"autocomplete": "off", "maxlength": 60})

    def prepare_value(self, value: Any) -> Any:
        return weight_text(value, self.unit) if isinstance(value, int) else value

    def to_python(self, value: Any) -> int | None:
        try:
            return parse_weight(value) if value and value.strip() else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
