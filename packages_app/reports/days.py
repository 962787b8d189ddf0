"""A range of whole days in the site's time zone."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


def _day_field(label: Any) -> forms.DateField:
    return forms.DateField(
        label=label,
        initial=timezone.localdate,
        validators=[MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 12, 31))],
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
    )


class DayRangeForm(forms.Form):
    first_day = _day_field(_("Labels bought from"))
    last_day = _day_field(_("Up to and including"))

    def clean_last_day(self) -> date:
        last: date = self.cleaned_data["last_day"]
        if last < self.cleaned_data.get("first_day", last):
            raise forms.ValidationError(_("The last day cannot be before the first."))
        return last

    @property
    def days(self) -> tuple[date, date]:
        return self.cleaned_data["first_day"], self.cleaned_data["last_day"]

    @property
    def moments(self) -> tuple[datetime, datetime]:
        first, last = self.days
        start, end = datetime.combine(first, time.min), datetime.combine(last, time.max.replace(fold=1))
        return timezone.make_aware(start), timezone.make_aware(end)
