"""A file of orders, or pasted rows. It is refused here if it is no table at all."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from packages_app.imports import MAX_BYTES, UnreadableFile
from packages_app.models import Upload
from packages_app.models.titles import PASTED_ROWS
from packages_app.orders.uploads.reading import table_in
from packages_app.validation import clean_text


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File of orders"),
        required=False,
        help_text=_("CSV, TSV, XLSX, XLS or ODS. Up to 50,000 rows and 25 MB."),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods", "data-max-bytes": MAX_BYTES}),
    )
    pasted = forms.CharField(
        label=_("Rows from a spreadsheet"),
        required=False,
        strip=False,  # A leading tab is an empty cell.
        help_text=_("Copy them with their headers, if they have any."),
        widget=forms.Textarea({"rows": 6, "wrap": "off", "spellcheck": "false"}),
    )

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        file, pasted = self.cleaned_data["file"], self.cleaned_data["pasted"]
        if file:
            self.title, self.content = clean_text(file.name)[:200], file.read(MAX_BYTES + 1)
        elif pasted.strip():
            self.title, self.content = PASTED_ROWS, pasted.encode("utf-8-sig")
        else:
            raise forms.ValidationError(_("Choose a file, or paste some rows."))
        try:
            self.table = table_in(self.content)
        except UnreadableFile as error:
            self.add_error("file" if file else "pasted", str(error))
        return self.cleaned_data

    def save(self, actor: str) -> Upload:
        """The form lets go of the file's bytes, since it may outlive a long import."""
        content, self.content = self.content, b""
        return Upload.objects.create_with_file(content, title=self.title, created_by=actor)
