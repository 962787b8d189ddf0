from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from packages_app.common.fields import LongSelect, offer, text_field
from packages_app.models import Product
from packages_app.orders.products import values
from packages_app.orders.weight_field import WeightField
from packages_app.validation import clean_text, country_choices
from packages_app.validation.measures import weight_hint


class ProductForm(forms.ModelForm):
    weight_g = WeightField(label=_("Weight of one"), required=False)
    hs_code = text_field(_("Tariff code"), max_length=30, help_text=_("For customs. 6 to 14 digits."))
    origin_country = forms.ChoiceField(label=_("Made in"), required=False, widget=LongSelect)

    class Meta:
        model = Product
        fields = ["sku", "name", "weight_g", "hs_code", "origin_country", "bin", "barcode"]
        error_messages = {"sku": {"unique": _("There is already a product with this SKU.")}}

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)
        offer(self.fields["origin_country"], {"": "", **dict(country_choices())})
        self.fields["weight_g"].help_text = weight_hint()
        self.fields["sku"].disabled = not self.instance._state.adding
        self.fields["weight_g" if self.initial.get("sku") else "sku"].widget.attrs["autofocus"] = True

    def clean_sku(self) -> str:
        if sku := clean_text(self.cleaned_data["sku"]):
            return sku
        raise forms.ValidationError(self.fields["sku"].error_messages["required"])

    def clean_name(self) -> str:
        return clean_text(self.cleaned_data["name"])

    def clean_bin(self) -> str:
        return clean_text(self.cleaned_data["bin"])

    def clean_barcode(self) -> str:
        return clean_text(self.cleaned_data["barcode"])

    def clean_hs_code(self) -> str:
        try:
            return values.tariff_code(text) if (text := self.cleaned_data["hs_code"]) else ""
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class ImportForm(forms.Form):
    file = forms.FileField(label=_("File"), help_text=_("CSV or a spreadsheet, such as your shop's product export."))
    weight_unit = forms.ChoiceField(
        label=_("Unit of weights"),
        required=False,
        choices=[("", _("As the file says")), *((unit, unit) for unit in ("g", "kg", "oz", "lb"))],
        help_text=_("Used only where the file gives none."),
    )
