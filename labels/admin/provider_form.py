"""The admin form for a provider. The API key can be set, but is never sent back to the browser."""

import json
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels import adapter_registry
from labels.admin.provider_kinds import unused_fields
from labels.admin.provider_settings import all_setting_fields, setting_fields
from labels.models import Provider


class LinesField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2, "cols": 60})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return (value or "").split()


class ProviderChoiceField(forms.ModelChoiceField):
    def label_from_instance(self, provider: Any) -> str:
        if provider.adapter.offline:
            return _("%(name)s (house labels, which are not postage)") % {"name": provider.name}
        return (
            provider.name
            if provider.sells_postage and not provider.test
            else _("%(name)s (not postage)") % {"name": provider.name}
        )


class ProviderForm(forms.ModelForm):
    # Not the model's `api_key` field, because the admin shows model fields to users with view permission.
    new_key = forms.CharField(
        label=gettext_lazy("API key"),
        required=False,
        validators=Provider._meta.get_field("api_key").validators,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password", "class": "vTextField"}),
        help_text=gettext_lazy("Stored encrypted, and never shown again."),
    )
    remove_key = forms.BooleanField(label=gettext_lazy("Remove the stored key"), required=False)
    same_account = forms.BooleanField(
        label=gettext_lazy("It is the same account"),
        required=False,
        help_text=gettext_lazy(
            "Check this box if a new URL or key leads to the same records at the provider. Otherwise it "
            "counts as a new account, and labels in doubt on the old one go to a person rather than risk a "
            "second purchase."
        ),
    )
    new_default = ProviderChoiceField(
        Provider.objects.none(),
        label=gettext_lazy("New default"),
        required=False,
        help_text=gettext_lazy(
            "Takes over as the default. Choose one to archive this provider, or before you delete it."
        ),
    )
    mirrors = LinesField(
        label=gettext_lazy("Mirrors"),
        required=False,
        help_text=gettext_lazy("Other URLs of the same system, one on each line."),
    )

    class Media:
        js = ["labels/provider.js"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for setting in setting_fields(self.instance.kind):
            self.initial[setting.form_name] = setting.value(self.instance)
        if "kind" in self.fields:
            kinds = {
                kind: {"unused": sorted(unused_fields(kind)), "url": _default_url(kind)}
                for kind in ("", *adapter_registry.kinds())
            }
            self.fields["kind"].widget.attrs["data-kinds"] = json.dumps(kinds)
        if "name" in self.fields and not self.instance.pk:
            self.fields["name"].required = False
            self.fields["name"].help_text = _("What operators see. Empty: the name of the kind.")
        if self.instance.api_key:
            self.fields["new_key"].help_text = _("A key is stored. Leave this empty to keep it.")
        if isinstance(fallback := self.fields.get("fallback"), forms.ModelChoiceField):
            fallback.queryset = Provider.objects.exclude(pk=self.instance.pk)
        self.needs_successor = self.instance.needs_successor
        if self.needs_successor and isinstance(new_default := self.fields["new_default"], ProviderChoiceField):
            self.initial["is_default"] = True
            new_default.queryset = Provider.objects.in_use().exclude(pk=self.instance.pk)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if (kind := values.get("kind")) and kind != self.instance.kind:
            self._change_kind(kind)
        self._copy_adapter_settings(kind or self.instance.kind)
        if values.get("new_key") or values.get("remove_key"):
            self.instance.api_key = values.get("new_key", "")
        if values.get("new_default"):
            values["is_default"] = False
        elif self.needs_successor and (values.get("archived") or not values.get("is_default")):
            self.add_error(
                "new_default", _("This is the default provider. Choose the one that takes new packages now.")
            )
        super().clean()
        return values

    def _change_kind(self, kind: str) -> None:
        """Reset the fields that are now hidden, so that values typed for another kind have no effect."""
        values, unused = self.cleaned_data, unused_fields(kind)
        values.update({field.name: field.get_default() for field in Provider._meta.fields if field.name in unused})
        self.instance.adapter_settings = {}
        if "new_key" in unused:
            values["new_key"] = ""
        if values.get("name") == "":
            values["name"] = adapter_registry.adapter_for(kind).title

    def _copy_adapter_settings(self, kind: str) -> None:
        """Put the form's values on the provider, whose `clean` validates them. An empty number means the default."""
        values = {
            field.name: self.cleaned_data.get(field.form_name, field.value(self.instance))
            for field in setting_fields(kind)
        }
        self.instance.adapter_settings = {name: value for name, value in values.items() if value is not None}

    def full_clean(self) -> None:
        super().full_clean()
        if self.errors and self.data.get("new_key") and "new_key" not in self.errors:
            self.add_error("new_key", _("Enter the key again: it is never sent back to the browser."))

    def add_error(self, field: str | None, error: Any) -> None:
        """An adapter reports errors under the names of settings, which can differ from the form's field names."""
        if hasattr(error, "error_dict"):
            form_names = {setting.name: setting.form_name for setting in setting_fields(self.instance.kind)}
            form_names["api_key"] = "new_key"
            error.error_dict = {form_names.get(name, name): errors for name, errors in error.error_dict.items()}
        super().add_error(field, error)


def form_with_adapter_settings() -> type[ProviderForm]:
    """`ProviderForm` with a field for each setting of each installed adapter."""
    return type(
        "ProviderForm", (ProviderForm,), {field.form_name: field.form_field() for field in all_setting_fields()}
    )


def _default_url(kind: str) -> str:
    return adapter_registry.adapter_for(kind).default_url if kind else ""
