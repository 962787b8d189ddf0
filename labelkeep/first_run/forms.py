"""The questions of the set-up page, apart from the sender's address."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from labelkeep.embedded_sandbox import embedded_sandbox
from labels import adapter_registry
from labels.models import Provider, SiteSettings, Units
from labels.models.site_settings import language_choices

FIELDS_BY_SOURCE = {
    "house": ["gs1_prefix"],
    "http": ["name", "url", "api_key", "idempotent", "lookup", "free"],
    "practice": [],
    "carrier": ["carrier_kind", "carrier_api_key", "carrier_url", "carrier_test"],
}


def carrier_choices() -> list[tuple[str, str]]:
    return [
        ("", ""),
        *((kind, title) for kind, title in adapter_registry.kind_choices() if kind not in FIELDS_BY_SOURCE),
    ]


class AdminForm(UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.is_staff = self.instance.is_superuser = True
        for field in self.fields.values():
            field.help_text = ""
        self.fields["password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields["password2"].label = _("Password again")
        for name in ("password1", "password2"):
            self.fields[name].widget.render_value = True  # Keeps the password when another field is invalid.


class SiteSettingsForm(forms.Form):
    units = forms.ChoiceField(
        label=_("Units"), required=False, choices=[("", _("As usual in the sender's country")), *Units.choices]
    )
    papers_language = forms.ChoiceField(label=_("Language of printed papers"), required=False, choices=language_choices)

    def save(self) -> None:
        """Call it after the sender is saved, since that sets the country's units."""
        site = SiteSettings.stored()
        site.units = self.cleaned_data["units"] or site.units
        site.papers_language = self.cleaned_data["papers_language"]
        site.save()


class SourceForm(forms.Form):
    """Where labels come from. Only the settings of the chosen source are checked and kept."""

    source = forms.ChoiceField(
        choices=[(name, name) for name in FIELDS_BY_SOURCE], error_messages={"required": _("Choose one.")}
    )
    carrier_kind = forms.ChoiceField(label=_("Service"), required=False, choices=carrier_choices)
    carrier_api_key = forms.CharField(
        label=_("Your key"), required=False, widget=forms.PasswordInput({"autocomplete": "off"}, render_value=True)
    )
    carrier_url = forms.CharField(
        label=_("Server"), required=False, help_text=_("Only for Melhor Envio's sandbox, or a Karrio that you run.")
    )
    carrier_test = forms.BooleanField(
        label=_("It is a test account"), required=False, help_text=_("Most test keys are recognized without this.")
    )
    gs1_prefix = forms.CharField(
        label=_("GS1 company prefix (optional)"), required=False, help_text=_("With it, the numbers are SSCCs.")
    )
    name = forms.CharField(label=_("Its name"), required=False, help_text=_("Operators will see it."))
    url = forms.CharField(
        label=_("URL"), required=False, widget=forms.TextInput({"placeholder": "https://labels.example.com"})
    )
    api_key = forms.CharField(
        label=_("API key"), required=False, widget=forms.PasswordInput({"autocomplete": "off"}, render_value=True)
    )
    idempotent = forms.BooleanField(
        label=_("Sending the same request twice never buys twice"),
        required=False,
        help_text=_("It honors the Idempotency-Key header."),
    )
    lookup = forms.BooleanField(
        label=_("It can be asked whether a label was bought"),
        required=False,
        help_text=_("It has GET /labels/{key}, and its “not found” can be trusted."),
    )
    free = forms.BooleanField(
        label=_("A spare label costs nothing"), required=False, help_text=_("True of most in-house systems.")
    )

    def clean_source(self) -> str:
        if self.cleaned_data["source"] == "practice" and not embedded_sandbox.is_available:
            raise ValidationError(_("Choose one."))
        return self.cleaned_data["source"]

    def clean(self) -> dict[str, Any]:
        source = self.cleaned_data.get("source")
        if source == "carrier" and not self.cleaned_data.get("carrier_kind"):
            self.add_error("carrier_kind", _("Choose one."))
        if source != "practice" and not self.errors:
            try:
                self.provider.full_clean()
            except ValidationError as error:
                fields = {name.removeprefix("carrier_"): name for name in FIELDS_BY_SOURCE[self.cleaned_data["source"]]}
                for name, problems in error.message_dict.items():
                    self.add_error(fields.get(name), ValidationError(problems))
        return self.cleaned_data

    @cached_property
    def provider(self) -> Provider:
        """Cached, because `full_clean` detects a test key and marks this instance."""
        source = self.cleaned_data["source"]
        if source == "practice":
            return embedded_sandbox.new_provider()
        settings = {name.removeprefix("carrier_"): self.cleaned_data[name] for name in FIELDS_BY_SOURCE[source]}
        name = adapter_registry.adapter_for(settings["kind"]).title if source == "carrier" else "House"
        return Provider(**{"name": name, "kind": source, "is_default": True} | settings)
