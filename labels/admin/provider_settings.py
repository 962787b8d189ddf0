"""Show the settings that adapters declare as fields of the provider's admin page."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin import widgets
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy
from pydantic.fields import FieldInfo

from labels import adapter_registry
from labels.models import Provider

MAX_TEXTAREA_LENGTH = 10_000


@dataclass(frozen=True)
class SettingField:
    """One setting of one kind of provider."""

    kind: str
    name: str
    form_name: str  # The same as `name`, unless another kind has a setting of that name too.
    info: FieldInfo

    @property
    def label(self) -> Any:
        return capfirst(gettext_lazy(self.info.title or self.name.replace("_", " ")))

    @property
    def help_text(self) -> Any:
        return gettext_lazy(self.info.description) if self.info.description else ""

    def value(self, provider: Provider) -> Any:
        return provider.adapter_settings.get(self.name, self.info.default)

    def form_field(self) -> forms.Field:
        options = {"label": self.label, "help_text": self.help_text, "initial": self.info.default, "required": False}
        if self.info.annotation is bool:
            return forms.BooleanField(**options)
        if self.info.annotation is int:
            return forms.IntegerField(widget=widgets.AdminIntegerFieldWidget, **options)
        if self.info.annotation is float:
            return forms.FloatField(**options)
        max_length = next((rule.max_length for rule in self.info.metadata if hasattr(rule, "max_length")), None)
        if isinstance(extra := self.info.json_schema_extra, dict) and extra.get("multiline"):
            max_length = max_length or MAX_TEXTAREA_LENGTH
            return forms.CharField(widget=widgets.AdminTextareaWidget, max_length=max_length, **options)
        return forms.CharField(widget=widgets.AdminTextInputWidget, max_length=max_length, **options)

    def readonly_field(self) -> Callable[[Provider], Any]:
        """For a user who may only view. The admin would look for a plain field name on the model."""

        @admin.display(description=self.label, boolean=self.info.annotation is bool)
        def display(provider: Provider) -> Any:
            value = self.value(provider)
            return admin.site.empty_value_display if value == "" else value

        display.__name__ = self.form_name
        return display


def all_setting_fields() -> list[SettingField]:
    declared = [
        (kind, name, info)
        for kind in sorted(adapter_registry.kinds())
        for name, info in adapter_registry.adapter_for(kind).settings_model.model_fields.items()
    ]
    uses = Counter(name for _kind, name, _info in declared)
    return [
        SettingField(kind, name, name if uses[name] == 1 else f"{kind}-{name}", info) for kind, name, info in declared
    ]


def setting_fields(kind: str) -> list[SettingField]:
    return [field for field in all_setting_fields() if field.kind == kind]


def setting_fieldsets() -> list[tuple[Any, dict[str, Any]]]:
    """One fieldset for each kind that declares settings."""
    fieldsets: list[tuple[Any, dict[str, Any]]] = []
    for kind in sorted(adapter_registry.kinds()):
        if names := [field.form_name for field in setting_fields(kind)]:
            adapter = adapter_registry.adapter_for(kind)
            model = adapter.settings_model
            options = {
                "classes": ["collapse"],
                "description": gettext_lazy(model.admin_description) if model.admin_description else "",
                "fields": names,
            }
            fieldsets.append((gettext_lazy(model.admin_heading or adapter.title), options))
    return fieldsets
