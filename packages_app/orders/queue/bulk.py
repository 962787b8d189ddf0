"""Changing every selected order in one step."""

from collections.abc import Sequence
from typing import Any

from babel.numbers import is_currency
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from labels.models import Provider
from labels.options import OPTION_TITLES
from labels.purchase.actions import NotPossible
from packages_app.common.fields import text_field
from packages_app.models import BoxPreset, Sender
from packages_app.models.order_details import Edits
from packages_app.orders import actions, address_checks
from packages_app.orders.options import OPTION_CHOICES
from packages_app.orders.queue.selection import Selection, list_url, with_selection
from packages_app.orders.weight_field import WeightField
from packages_app.packages.forms.options import OPTION_FIELDS, checked_ship_date
from packages_app.packages.shipments import SIZES
from packages_app.validation import MAX_LENGTHS, clean_text
from packages_app.validation.customs import read_amount


class ChangeForm(forms.Form):
    """Sets one detail. An empty value takes a person's choice back, so that the source and the rules decide again."""

    path: str
    also_undoes: tuple[str, ...] = ()

    def edits(self) -> Edits:
        [value] = self.cleaned_data.values()
        return {self.path: getattr(value, "pk", value)} if value else {}

    def paths_to_undo(self) -> Sequence[str]:
        return self.also_undoes if self.edits() else [self.path]


def _option_field(name: str) -> forms.ChoiceField:
    choices = [("", gettext_lazy("Leave as it is")), *OPTION_CHOICES[name]]
    return forms.ChoiceField(label=OPTION_TITLES[name], choices=choices, required=False)


class WeightForm(ChangeForm):
    path = "weight_g"
    weight = WeightField(label=gettext_lazy("Weight of each, packed"))


class ServiceForm(ChangeForm):
    path = "service"
    service = text_field(gettext_lazy("Service"), max_length=MAX_LENGTHS["service"])

    def clean_service(self) -> str:
        return clean_text(self.cleaned_data["service"])


class BoxForm(ChangeForm):
    path, also_undoes = "box_id", tuple(SIZES)  # Sizes that were typed would outrank the box's.
    box = forms.ModelChoiceField(BoxPreset.objects.all(), label=gettext_lazy("Box"), required=False)


class ProviderForm(ChangeForm):
    path = "provider_id"
    provider = forms.ModelChoiceField(Provider.objects.in_use(), label=gettext_lazy("Provider"), required=False)


class SenderForm(ChangeForm):
    path = "sender_id"
    sender = forms.ModelChoiceField(Sender.objects.all(), label=gettext_lazy("Sender"), required=False)


class OptionsForm(ChangeForm):
    """Only the options that are given change."""

    can_reset = True
    signature = _option_field("signature")
    insurance = text_field(
        OPTION_TITLES["insurance"],
        max_length=40,
        help_text=gettext_lazy("Of each box, such as 200 USD. 0: not insured."),
    )
    packaging = _option_field("packaging")
    ship_date = forms.DateField(
        label=OPTION_TITLES["ship_date"], required=False, widget=forms.DateInput({"type": "date"})
    )
    duties_paid_by = _option_field("duties_paid_by")

    def __init__(self, data: Any) -> None:
        """The list's button sends only the selection, and gets the empty form."""
        super().__init__(data if data.keys() & set(OPTION_FIELDS) else None, label_suffix="")

    def clean_insurance(self) -> dict[str, str] | None:
        if not (text := clean_text(self.cleaned_data["insurance"])):
            return None
        number, _space, currency = text.upper().partition(" ")
        if (amount := read_amount(number)) is None or (amount and not is_currency(currency)):
            raise forms.ValidationError(_("Give an amount and its currency, such as 200 USD."))
        return {"amount": str(amount), "currency": currency if amount else ""}

    def clean_ship_date(self) -> str:
        return checked_ship_date(self.cleaned_data["ship_date"])

    def clean(self) -> None:
        if not self.errors and not self.edits() and "reset_options" not in self.data:
            raise forms.ValidationError(_("Choose an option to set."))

    def edits(self) -> Edits:
        return (
            {} if "reset_options" in self.data else {name: value for name, value in self.cleaned_data.items() if value}
        )

    def paths_to_undo(self) -> Sequence[str]:
        return () if self.edits() else OPTION_FIELDS


def change(request: HttpRequest, form_class: type[ChangeForm]) -> HttpResponse:
    @with_selection
    def apply(request: HttpRequest, selection: Selection) -> HttpResponse:
        form = form_class(request.POST)
        if not form.is_valid():
            context = {"form": form, "selection": selection, "next": list_url(request)}
            return render(request, "orders/queue/change.html", context)
        count = actions.edit(selection.ids, form.edits(), undo=form.paths_to_undo())
        return _report(request, selection, count, ngettext("Changed %s order.", "Changed %s orders.", count))

    return apply(request)


@with_selection
def hold(request: HttpRequest, selection: Selection) -> HttpResponse:
    count = actions.hold(selection.ids)
    return _report(request, selection, count, ngettext("Put %s order on hold.", "Put %s orders on hold.", count))


@with_selection
def release(request: HttpRequest, selection: Selection) -> HttpResponse:
    count = actions.release(selection.ids)
    return _report(request, selection, count, ngettext("Released %s order.", "Released %s orders.", count))


@with_selection
def cancel(request: HttpRequest, selection: Selection) -> HttpResponse:
    count = actions.cancel(selection.ids)
    return _report(request, selection, count, ngettext("Cancelled %s order.", "Cancelled %s orders.", count))


@with_selection
def reopen(request: HttpRequest, selection: Selection) -> HttpResponse:
    count = actions.reopen(selection.ids)
    return _report(request, selection, count, ngettext("Reopened %s order.", "Reopened %s orders.", count))


@with_selection
def combine(request: HttpRequest, selection: Selection) -> HttpResponse:
    try:
        lead = actions.combine(selection.ids)
    except NotPossible as error:
        messages.warning(request, str(error))
    else:
        messages.success(request, _("They now go in the box of order %(order)s.") % {"order": lead})
    return redirect(list_url(request))


@with_selection
def check_addresses(request: HttpRequest, selection: Selection) -> HttpResponse:
    summary = address_checks.check_addresses(selection.ids)
    messages.add_message(
        request, messages.SUCCESS if summary.confirmed == len(selection) else messages.INFO, summary.message
    )
    return redirect(list_url(request))


def _report(request: HttpRequest, selection: Selection, count: int, done: str) -> HttpResponse:
    parts = [done % count] if count else []
    if left := len(selection) - count:
        unchanged = ngettext(
            "%s order was left as it is, because its status does not allow this.",
            "%s orders were left as they are, because their status does not allow this.",
            left,
        )
        parts.append(unchanged % left)
    messages.add_message(request, messages.WARNING if left else messages.SUCCESS, " ".join(parts))
    return redirect(list_url(request))
