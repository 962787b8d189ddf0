"""What several forms share."""

from collections.abc import Mapping
from typing import Any

from django import forms


def text_field(
    label: Any, *, required: bool = False, max_length: int | None = None, help_text: Any = "", **attrs: Any
) -> forms.CharField:
    # The blank placeholder lets the style sheet tell an empty field.
    widget = forms.TextInput({"placeholder": " ", "autocomplete": "off", **attrs})
    return forms.CharField(label=label, required=required, max_length=max_length, help_text=help_text, widget=widget)


def offer(field: forms.Field, choices: Mapping[str, Any]) -> None:
    field.choices = list(choices.items())  # type: ignore[attr-defined]


def whole_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 16 else None
