"""The second and later boxes of a registration, and the box presets that any of them may use."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labels.units import format_size
from packages_app.common.fields import offer, text_field
from packages_app.models import BoxPreset
from packages_app.validation import parse_weight

Presets = Mapping[str, BoxPreset]
WEIGHT_UNITS = ("kg", "g", "lb", "oz")


def preset_choices(presets: Presets) -> list[tuple[str, str]]:
    return [(pk, f"{preset.name} ({format_size(preset.sizes.values())})") for pk, preset in presets.items()]


def weight_unit_field() -> forms.ChoiceField:
    return forms.ChoiceField(required=False, widget=forms.Select({"aria-label": _("Weighed in")}))


def weight_unit_choices(chosen: str | None) -> dict[str, str]:
    """A blank is offered while no unit is chosen, so that the list never shows a unit that does not apply."""
    return {unit: unit for unit in (*WEIGHT_UNITS, *([] if chosen else [""]))}


class BoxForm(forms.Form):
    use_required_attribute = False

    weight = text_field(_("Weight"), required=True, max_length=40)
    weight_unit = weight_unit_field()
    preset = forms.ChoiceField(label=_("Box"), required=False)

    def __init__(self, data: Any, index: int | str, presets: Presets, weight_unit: str | None) -> None:
        super().__init__(data, prefix=f"box-{index}", initial={"weight_unit": weight_unit})
        self.presets = presets
        offer(self.fields["weight_unit"], weight_unit_choices(self["weight_unit"].value()))
        offer(self.fields["preset"], {"": _("Same size")} | {pk: preset.name for pk, preset in presets.items()})

    def clean_weight(self) -> int:
        try:
            return parse_weight(self.cleaned_data["weight"], self["weight_unit"].value())
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    @property
    def measures(self) -> dict[str, int | None]:
        """The weight, and the sizes if a preset is chosen. Otherwise the box has the first box's sizes."""
        self.is_valid()
        preset = self.presets.get(self.cleaned_data.get("preset", ""))
        return {"weight_g": self.cleaned_data.get("weight"), **(preset.sizes if preset else {})}
