"""What several forms share."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString


class LongSelect(forms.Select):
    """For a list without groups. Django renders two templates for each option, which is slow for 250 countries."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value) or ()
        rows = ((key, " selected" if str(key) in chosen else "", label) for key, label in self.choices)
        options = format_html_join("\n", '<option value="{}"{}>{}</option>', rows)
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, options)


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
