"""Write-only form fields for secrets. They are not model fields, whose values the admin would display."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _


class SecretField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = forms.PasswordInput(attrs={"autocomplete": "new-password", "class": "vTextField"})
        super().__init__(required=False, widget=widget, max_length=2000, **options)


class SecretsForm(forms.ModelForm):
    """The SecretField `new_x` fills the model's `x`, and keeps it when left empty."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.secrets = [name for name, field in self.fields.items() if isinstance(field, SecretField)]
        for name in self.secrets:
            is_stored = getattr(self.instance, name.removeprefix("new_"))
            note = (
                _("One is stored. Leave this empty to keep it.")
                if is_stored
                else _("Stored encrypted, never shown again.")
            )
            self.fields[name].help_text = f"{self.fields[name].help_text} {note}".strip()

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name in self.secrets:
            if value := self.cleaned_data.get(name):
                setattr(self.instance, name.removeprefix("new_"), value)
        return self.cleaned_data

    def full_clean(self) -> None:
        super().full_clean()
        for name in self.secrets:
            if self.errors and self.data.get(name) and name not in self.errors:
                self.add_error(name, _("Enter it again: it is never sent back to the browser."))
