from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from stdnum import ean

from labelkeep.backup import missing_list
from labelkeep.backup.models import Restore
from labelkeep.status import provider_export
from labels.models import Serial
from labels.providers.house import make_sscc
from labels.purchase import restoring


class LastSSCC(forms.RegexField):
    """An 18-digit SSCC. The cleaned value is its serial number."""

    def __init__(self, prefix: str) -> None:
        self.gs1_prefix, self.known = prefix, Serial.objects.get(series=prefix).last
        last = make_sscc(prefix, self.known)
        super().__init__(
            rf"^[0-9]{prefix}[0-9]{{{17 - len(prefix)}}}\Z",
            strip=True,
            label=_("Highest SSCC issued with the prefix %(prefix)s") % {"prefix": prefix},
            help_text=_("This series is too small to skip ahead in. The last known is %(last)s.") % {"last": last},
            error_messages={"invalid": _("Give all 18 digits of an SSCC with this prefix.")},
        )

    def clean(self, value: Any) -> int:
        digits = super().clean(value)
        serial = int(digits[0] + digits[1 + len(self.gs1_prefix) : -1])
        if ean.calc_check_digit(digits[:-1]) != digits[-1]:
            raise forms.ValidationError(_("Its check digit is wrong."))
        if serial < self.known:
            raise forms.ValidationError(_("That is lower than the last known."))
        return serial


class ConfirmForm(forms.Form):
    trust_new = forms.BooleanField(
        required=False,
        label=gettext_lazy("Buy the labels of packages registered since the restore"),
        help_text=gettext_lazy(
            "Otherwise a person decides them too. One whose reference is on the list is never bought unasked."
        ),
    )
    understood = forms.BooleanField(
        label=gettext_lazy("I have read what is missing, and no other copy of this site is running")
    )

    def __init__(self, restore: Restore, *args: Any) -> None:
        super().__init__(*args, label_suffix="")  # type: ignore[misc]
        self.fields = {prefix: LastSSCC(prefix) for prefix in restore.small_series} | self.fields


class ExportForm(forms.Form):
    export = forms.FileField(label=gettext_lazy("The export, as CSV"))

    def clean_export(self) -> provider_export.Matches:
        content = provider_export.read_upload(self.cleaned_data["export"])
        matches = provider_export.match(content, restoring.in_doubt())
        self.listed = missing_list.read(content, restoring.in_doubt())
        missing_list.withdraw(matches, self.listed)
        self.lost_sales = missing_list.not_listed(provider_export.unknown_sales(content), restoring.in_doubt())
        return matches
