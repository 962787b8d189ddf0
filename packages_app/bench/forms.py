"""The form that asks from which label to print again after a jam."""

from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from packages_app.common.fields import text_field, whole_number
from packages_app.models import PrintedLabel, PrintRun
from packages_app.models.package import number_key, search_key
from packages_app.packages import scanning

MAX_CANDIDATES = 10


class ReprintForm(forms.Form):
    first = text_field(
        _("First label to print again"),
        required=True,
        max_length=100,
        help_text=_("The number at its foot or in the list below. Its tracking number or reference will do too."),
    )

    def __init__(self, data: Any, *, run: PrintRun) -> None:
        super().__init__(data)
        self.run = run
        self.candidates: list[PrintedLabel] = []

    def clean_first(self) -> int:
        found = self._labels_meant_by(self.cleaned_data["first"])
        numbers = [each.number for each in found]
        if (chosen := whole_number(self.data.get("chosen", ""))) and chosen in numbers:
            return chosen
        if len(found) == 1:
            return numbers[0]
        if not found:
            message = _("This print has no such label. Its numbers run from 1 to %(last)s.")
            raise forms.ValidationError(message % {"last": self.run.count})
        self.candidates = found
        raise forms.ValidationError(_("That fits more than one label. Which do you mean?"))

    def _labels_meant_by(self, text: str) -> list[PrintedLabel]:
        """The label with that number, and those with that code or reference; failing those, what a search finds."""
        labels = self.run.labels.select_related("package")
        whole = Q(package__in=scanning.find(text))
        if key := search_key(text):
            whole |= Q(package__search_reference=key)
        if key.isdecimal() and number_key(key):
            whole |= Q(package__search_number=number_key(key))
        number = whole_number(text)
        numbered = list(labels.filter(number=number)) if number and number <= self.run.count else []
        found = list(dict.fromkeys([*numbered, *labels.filter(whole)[:MAX_CANDIDATES]]))
        return found or (list(labels.filter(package__search_reference__contains=key)[:MAX_CANDIDATES]) if key else [])
