"""The package form's weight and size fields, in the operator's units."""

from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from packages_app.common.fields import offer, text_field
from packages_app.models import BoxPreset
from packages_app.packages.forms.boxes import BoxForm, Presets, preset_choices, weight_unit_choices, weight_unit_field
from packages_app.packages.forms.customs import posted_indexes
from packages_app.packages.forms.initial import FORM_FIELD_BY_PATH
from packages_app.packages.shipments import SIZES, size_problems
from packages_app.validation import clean_text, parse_length, parse_weight


class ParcelForm(forms.Form):
    presets: Presets

    weight = text_field(_("Weight"), required=True, max_length=40, help_text=_("Or with a unit: 2 lb 3 oz."))
    weight_unit = weight_unit_field()
    preset = forms.ChoiceField(label=_("Box"), required=False)
    preset_name = text_field(_("Save this size as"), max_length=40, help_text=_("To choose it by name from now on."))
    length = text_field(_("Length"), max_length=40, inputmode="decimal")
    width = text_field(_("Width"), max_length=40, inputmode="decimal")
    height = text_field(_("Height"), max_length=40, inputmode="decimal")
    size_unit = forms.ChoiceField(label=_("Unit"), choices=[("cm", "cm"), ("in", "in")], required=False)

    def init_parcel_fields(self, data: Any) -> None:
        unit = self["weight_unit"].value() or None
        self.boxes = [BoxForm(data, index, self.presets, unit) for index in posted_indexes(data or {}, "box", "weight")]
        offer(self.fields["preset"], {"": _("Other"), **dict(preset_choices(self.presets))})
        offer(self.fields["weight_unit"], weight_unit_choices(unit))

    @property
    def empty_box(self) -> BoxForm:
        return BoxForm(None, "__n__", self.presets, self["weight_unit"].value())

    def clean_measures(self) -> None:
        cleaned = self.cleaned_data
        unit = cleaned.get("size_unit") or "cm"
        self.measures = {"weight_g": self._read("weight", lambda text: parse_weight(text, cleaned.get("weight_unit")))}
        sizes = {size: self._read(FORM_FIELD_BY_PATH[size], lambda text: parse_length(text, unit)) for size in SIZES}
        if (preset := self.presets.get(cleaned.get("preset", ""))) and not any(sizes.values()):
            sizes = preset.sizes
        self.measures |= sizes
        self.add_first_errors({FORM_FIELD_BY_PATH[size]: message for size, message in size_problems(sizes).items()})
        if name := cleaned.get("preset_name"):
            self._check_preset(name, sizes)

    def clean_preset_name(self) -> str:
        return clean_text(self.cleaned_data["preset_name"])

    def _check_preset(self, name: str, sizes: dict[str, int | None]) -> None:
        if not all(sizes.values()):
            self.add_error("preset_name", _("Give all three sizes to save them."))
        elif any(preset.name == name and preset.sizes != sizes for preset in self.presets.values()):
            self.add_error("preset_name", _("A box of another size has this name."))

    def _read(self, field: str, parse: Callable[[str], int]) -> int | None:
        try:
            return parse(text) if (text := self.cleaned_data.get(field)) else None
        except ValueError as error:
            self.add_error(field, str(error))
            return None

    def save_preset(self) -> None:
        if name := self.cleaned_data["preset_name"]:
            BoxPreset.objects.get_or_create(name=name, defaults={size: self.measures[size] for size in SIZES})

    def add_first_errors(self, problems: Mapping[str, str]) -> None:
        for field, message in problems.items():
            if field not in self.errors:
                self.add_error(field, message)
