"""Forms for a label's file and tracking number, which a person copies from the provider's site."""

import base64
import hashlib
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labels.documents import BadFile, check_file
from labels.documents.preview import preview_png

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


@dataclass(frozen=True, slots=True)
class FilePreview:
    picture_url: str
    digest: str  # Sent back as `confirmed` by the button under the picture.


class PreviewedBoughtForm(BoughtForm):
    """Has a `preview` until the person has confirmed this very file with this very number."""

    preview: FilePreview | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["file"].widget.attrs["hx-preserve"] = True

    def clean(self) -> None:
        file, number = self.cleaned_data.get("file"), self.cleaned_data.get("tracking_number")
        if not (file and number):
            return
        digest = hashlib.sha256(number.encode() + b"\0" + file).hexdigest()
        if self.data.get("confirmed") == digest:
            return
        try:
            check_file(file)
            self.preview = FilePreview(f"data:image/png;base64,{base64.b64encode(preview_png(file)).decode()}", digest)
        except BadFile as error:
            self.add_error("file", str(error))
