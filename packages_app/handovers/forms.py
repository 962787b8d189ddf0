from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labels.models import Label, Status
from packages_app.common.fields import text_field
from packages_app.validation import clean_text

RECENT_LABELS = 20_000


def recent_carriers() -> list[str]:
    newest = Label.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    recent = Label.objects.filter(status=Status.READY, pk__gt=newest - RECENT_LABELS).exclude(carrier="")
    names = {name.casefold(): name for name in recent.values_list("carrier", flat=True).distinct()}
    return [names[key] for key in sorted(names)]


class HandoverForm(forms.Form):
    name = text_field(_("Name"), max_length=100, autofocus=True)
    carrier = forms.ChoiceField(label=_("Carrier"), required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["name"].widget.attrs["placeholder"] = _("Afternoon truck")
        self.fields["carrier"].choices = [("", _("Any carrier")), *((name, name) for name in recent_carriers())]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        return clean_text(self.cleaned_data["name"])[:100]
