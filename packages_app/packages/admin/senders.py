from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest

from labels.models import Provider
from labels.providers.shipment_checks import sender_problems
from labels.shipment import Address
from packages_app.models import Sender
from packages_app.packages.forms.address import SENDER_FIELDS, SenderAddressForm


class SenderForm(SenderAddressForm, forms.ModelForm):
    class Meta:
        model = Sender
        fields = ["title", "is_default"]

    def __init__(self, *args: Any, instance: Sender | None = None, **kwargs: Any) -> None:
        if instance:
            kwargs["initial"] = instance.address_fields
        super().__init__(*args, instance=instance, **kwargs)

    def check_address(self) -> Address:
        address = super().check_address()
        self.instance.address_fields = address.to_json()
        return address

    def _get_validation_exclusions(self) -> set[str]:
        # Saving a new default clears the old one, so the unique constraint must not be validated here.
        return super()._get_validation_exclusions() | {"is_default"}  # type: ignore[misc]


@admin.register(Sender)
class SenderAdmin(admin.ModelAdmin):
    form = SenderForm
    fields = ["title", "is_default", *SENDER_FIELDS]
    list_display = ["title", "place", "is_default"]

    def save_model(self, request: HttpRequest, obj: Sender, form: Any, change: bool) -> None:
        """It is saved all the same, because it may be meant for another provider or carrier."""
        super().save_model(request, obj, form, change)
        for provider in Provider.objects.filter(archived=False):
            if problems := sender_problems(provider, obj.address):
                messages.warning(request, f"{provider.name}: {' '.join(problems)}")

    def place(self, sender: Sender) -> str:
        return f"{sender.address.street1}, {sender.address.city}"
