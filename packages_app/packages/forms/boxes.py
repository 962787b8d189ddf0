"""The second and later boxes of a registration, and the box presets that any of them may use."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from packages_app.common.fields import offer, text_field
from packages_app.models import BoxPreset
from packages_app.packages.autofill.units import size_text
from packages_app.validation import parse_weight

Presets = Mapping[str, BoxPreset]
TIMES = " \N{MULTIPLICATION SIGN} "


def preset_choices(presets: Presets, unit: str) -> list[tuple[str, str]]:
    def title(preset: BoxPreset) -> str:
        sizes = [size_text(size or 0, unit) for size in preset.sizes.values()]
        if not all(size[-1].isdigit() for size in sizes):
            return f"{preset.name} ({TIMES.join(size_text(size or 0, 'cm') for size in preset.sizes.values())} cm)"
        return f"{preset.name} ({TIMES.join(sizes)} {unit})"

    return [(pk, title(preset)) for pk, preset in presets.items()]


class BoxForm(forms.Form):
    use_required_attribute = False

    weight = text_field(_("Weight"), required=True, max_length=40)
    preset = forms.ChoiceField(label=_("Box"), required=False)

    def __init__(self, data: Any, index: int | str, presets: Presets, weight_unit: str | None) -> None:
        super().__init__(data, prefix=f"box-{index}")
        self.presets, self.weight_unit = presets, weight_unit
        offer(self.fields["preset"], {"": _("Same size")} | {pk: preset.name for pk, preset in presets.items()})

    def clean_weight(self) -> int:
        try:
            return parse_weight(self.cleaned_data["weight"], self.weight_unit)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    @property
    def measures(self) -> dict[str, int | None]:
        """The weight, and the sizes if a preset is chosen. Otherwise the box has the first box's sizes."""
        self.is_valid()
        preset = self.presets.get(self.cleaned_data.get("preset", ""))
        return {"weight_g": self.cleaned_data.get("weight"), **(preset.sizes if preset else {})}
