"""Forms for a label's file and tracking number, which a person copies from the provider's site."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

MAX_FILE_MB = 10


class LabelFileForm(forms.Form):
    use_required_attribute = False

    file = forms.FileField(
        label=_("The label's file"),
        help_text=_("The PDF or picture, as downloaded from the provider."),
        widget=forms.FileInput(attrs={"accept": ".pdf,image/*"}),
    )

    def clean_file(self) -> bytes | None:
        upload = self.cleaned_data["file"]
        if not upload:
            return None
        if upload.size > MAX_FILE_MB * 2**20:
            raise forms.ValidationError(_("A label's file has at most %(limit)s MB.") % {"limit": MAX_FILE_MB})
        return upload.read()


class BoughtForm(LabelFileForm):
    tracking_number = forms.CharField(
        label=_("Tracking number"), max_length=100, widget=forms.TextInput(attrs={"autocomplete": "off"})
    )

    def __init__(self, *args: Any, file_required: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["file"].required = file_required
        self.optional = () if file_required else ("file",)
