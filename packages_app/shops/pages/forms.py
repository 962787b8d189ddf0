"""A shop's settings. Its keys can be set, but are never sent back to the browser."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from labels.providers.errors import ProviderError
from packages_app.models import Shop
from packages_app.shops.checking import check_shop, has_orders, is_same_place
from packages_app.shops.connecting import safe_message
from packages_app.shops.connectors import registry

SECRETS = ("key", "secret")


def _secret_field() -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(required=False, max_length=2000, widget=widget)


class ShopForm(forms.ModelForm):
    key = _secret_field()
    secret = _secret_field()
    same_shop = forms.BooleanField(
        label=_("The same store has moved to this URL"),
        required=False,
    )

    class Meta:
        model = Shop
        fields = ["name", "url", "notify_on", "test", "poll_s", "settle_s"]
        help_texts = {"name": _("What operators see as an order’s source.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.connector = registry.connector_for(self.instance.kind)
        self.fields["key"].label, self.fields["secret"].label = self.connector.key_label, self.connector.secret_label
        self._stored_url = self.instance.url
        if self.instance.secret:
            self.fields["secret"].help_text = _("The keys are stored. Leave both empty to keep them.")
        else:
            self.fields["secret"].help_text = _("Stored encrypted, and never shown again.")
        if not has_orders(self.instance):
            del self.fields["same_shop"]

    def clean(self) -> dict[str, Any]:
        super().clean()
        values = self.cleaned_data
        if any(values.get(name) for name in SECRETS):
            self.instance.key, self.instance.secret = (values.get(name, "") for name in SECRETS)
        elif self.instance.secret and values.get("url") and not is_same_place(values["url"], self._stored_url):
            self.add_error("secret", _("Paste the keys again. The stored ones are not sent to a new URL."))
        return values

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors:
            try:
                check_shop(self.instance, same_shop=self.cleaned_data.get("same_shop", False))
            except ValidationError as error:
                for name, messages in error.message_dict.items():
                    self.add_error(name if name in self.fields else None, ValidationError(messages))

    def test_connection(self) -> str:
        """Says what was found. A failure becomes an error of the form."""
        try:
            return self.connector(self.instance).check_connection()
        except ProviderError as error:
            message = _("The test failed, and nothing was saved. %(error)s")
            self.add_error(None, message % {"error": safe_message(error, self.instance)})
            return ""

    @property
    def lost_keys(self) -> bool:
        return bool(self.errors) and any(self.data.get(name) for name in SECRETS)
