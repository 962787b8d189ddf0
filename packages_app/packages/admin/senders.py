from typing import Any

from django import forms
from django.contrib import admin, messages
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from labels.models import Provider
from labels.options import TAX_NUMBERS
from labels.shipment import Address
from labels.signals import provider_saved_in_admin
from packages_app.models import Sender
from packages_app.packages.forms.address import SENDER_FIELDS, SenderAddressForm
from packages_app.packages.senders import clean_tax_numbers, sender_warnings


class SenderForm(SenderAddressForm, forms.ModelForm):
    class Meta:
        model = Sender
        fields = ["title", "is_default", "slip_footer", *TAX_NUMBERS]

    def __init__(self, *args: Any, instance: Sender | None = None, **kwargs: Any) -> None:
        if instance:
            kwargs["initial"] = instance.address_fields
        super().__init__(*args, instance=instance, **kwargs)

    def check_address(self) -> Address:
        address = super().check_address()
        self.cleaned_data |= clean_tax_numbers(self.cleaned_data)
        self.instance.address_fields = address.to_json()
        return address

    def _get_validation_exclusions(self) -> set[str]:
        # Saving a new default clears the old one, so the unique constraint must not be validated here.
        return super()._get_validation_exclusions() | {"is_default"}  # type: ignore[misc]


@admin.register(Sender)
class SenderAdmin(admin.ModelAdmin):
    form = SenderForm
    fields = ["title", "is_default", *SENDER_FIELDS, "slip_footer", *TAX_NUMBERS]
    list_display = ["title", "place", "is_default"]

    def save_model(self, request: HttpRequest, obj: Sender, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        for warning in sender_warnings([obj], Provider.objects.all()):
            messages.warning(request, warning)

    @admin.display(description=_("place"))
    def place(self, sender: Sender) -> str:
        return f"{sender.address.street1}, {sender.address.city}"


@receiver(provider_saved_in_admin)
def warn_of_refused_senders(request: HttpRequest, provider: Provider, **signal: Any) -> None:
    for warning in sender_warnings(Sender.objects.all(), [provider]):
        messages.warning(request, warning)
