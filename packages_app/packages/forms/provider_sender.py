"""The provider and sender fields. If the chosen one is no longer available, the default is used."""

from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from labels.models import Provider
from packages_app.common.fields import offer
from packages_app.models import Sender


def _title(provider: Provider) -> str:
    if provider.adapter.offline:
        return _("%(name)s (not postage)") % {"name": provider.name}
    return _("%(name)s (test account)") % {"name": provider.name} if provider.test else provider.name


class ProviderSenderForm(forms.Form):
    provider = forms.ChoiceField(label=_("Label from"), required=False)
    sender = forms.ChoiceField(label=_("Sent from"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offer(self.fields["provider"], {pk: _title(provider) for pk, provider in self.providers.items()})
        offer(self.fields["sender"], {pk: sender.title for pk, sender in self.senders.items()})

    @cached_property
    def providers(self) -> dict[str, Provider]:
        return {str(provider.pk): provider for provider in Provider.objects.in_use()}

    @cached_property
    def senders(self) -> dict[str, Sender]:
        return {str(sender.pk): sender for sender in Sender.objects.all()}

    @property
    def chosen_provider(self) -> Provider | None:
        return self.providers.get(str(self["provider"].value())) or next(iter(self.providers.values()), None)

    @property
    def chosen_sender(self) -> Sender | None:
        return self.senders.get(str(self["sender"].value())) or next(iter(self.senders.values()), None)
