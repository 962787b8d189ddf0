"""The form that asks from which label to print again after a jam."""

from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from packages_app.common.fields import text_field, whole_number
from packages_app.models import PrintRun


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

    def clean_first(self) -> int:
        text = self.cleaned_data["first"]
        number = whole_number(text)
        if number and number <= self.run.count:
            return number
        tracked = Q(package__label__tracking_number__in=[text, text.replace(" ", "").upper()])
        if found := self.run.labels.filter(tracked | Q(package__reference=text)).first():
            return found.number
        raise forms.ValidationError(
            _("This print has no such label. Its numbers run from 1 to %(last)s.") % {"last": self.run.count}
        )
