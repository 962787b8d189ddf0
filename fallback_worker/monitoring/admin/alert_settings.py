"""The admin page for the alert thresholds and the outside monitor."""

from typing import Any

from django import forms
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from fallback_worker.models import Monitoring
from fallback_worker.secret_fields import SecretField, SecretsForm
from labels.validators import BaseURLValidator
from packages_app.common.admin import SinglePageAdmin


class MonitoringForm(SecretsForm):
    new_ping_url = SecretField(
        label=_("Ping URL"),
        validators=[BaseURLValidator(allow_query=True)],
        help_text=_("Fetched each minute while the worker works."),
    )
    stop_pinging = forms.BooleanField(label=_("Remove the stored URL"), required=False)

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("stop_pinging") or self.cleaned_data.get("new_ping_url"):
            self.instance.ping_url, self.instance.ping_error, self.instance.pinged_at = "", "", None
        return super().clean()


@admin.register(Monitoring)
class MonitoringAdmin(SinglePageAdmin):
    form = MonitoringForm
    readonly_fields = ["pinged_at", "ping_error"]
    fieldsets = [
        (None, {"fields": ["site_url", "grace_s", "backlog_minutes", "disk_free_mb"]}),
        (
            _("Outside monitor"),
            {
                "classes": ["collapse"],
                "description": _("If this whole machine dies, only something outside it can tell you."),
                "fields": ["new_ping_url", "stop_pinging", "pinged_at", "ping_error"],
            },
        ),
    ]
