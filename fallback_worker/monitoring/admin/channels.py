"""The admin for alert channels, with a button that sends a test alert."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.validators import validate_email
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from fallback_worker.models import Channel
from fallback_worker.models.channel import ASCII_ONLY
from fallback_worker.monitoring.alerts import message, sending
from fallback_worker.secret_fields import SecretField, SecretsForm
from labels.admin.provider_form import LinesField
from labels.validators import BaseURLValidator

MAX_RECIPIENTS = 20


class ChannelForm(SecretsForm):
    new_webhook_url = SecretField(label=gettext_lazy("Webhook URL"), validators=[BaseURLValidator(allow_query=True)])
    new_password = SecretField(label=gettext_lazy("Password"), validators=[ASCII_ONLY], strip=False)
    recipients = LinesField(
        label=gettext_lazy("To"), required=False, help_text=gettext_lazy("One address on each line.")
    )

    def clean_recipients(self) -> list[str]:
        addresses = [address for word in self.cleaned_data["recipients"] if (address := word.strip(",;"))]
        if len(addresses) > MAX_RECIPIENTS:
            raise forms.ValidationError(
                _("Give at most %(max_recipients)s addresses, or use a mailing list.")
                % {"max_recipients": MAX_RECIPIENTS}
            )
        for address in addresses:
            validate_email(address)
        return addresses

    def clean(self) -> dict[str, Any]:
        # A stored password is sent only to the server that it was entered for.
        if {"host", "port", "username"} & set(self.changed_data):
            self.instance.password = ""
        values = super().clean()
        if values.get("kind") == Channel.Kind.EMAIL:
            self._check_mail(values)
        else:
            self._require("new_webhook_url", self.instance.webhook_url, _("A chat channel needs its webhook’s URL."))
        return values

    def _check_mail(self, values: dict[str, Any]) -> None:
        for name in ("recipients", "sender", "host"):
            self._require(name, values.get(name), _("An e-mail channel needs this."))
        if values.get("username"):
            self._require(
                "new_password", self.instance.password, _("Enter the password for this server and user name.")
            )
            is_private = values.get("security") != Channel.Security.NONE
            self._require("security", is_private, _("A password is never sent without TLS."))

    def _require(self, name: str, value: object, problem: str) -> None:
        if not value and name not in self.errors:
            self.add_error(name, problem)


@admin.register(Channel)
class ChannelAdmin(admin.ModelAdmin):
    form = ChannelForm
    list_display = ["name", "kind", "enabled"]
    fieldsets = [
        (None, {"fields": ["name", "kind", "enabled"]}),
        (gettext_lazy("For chat"), {"fields": ["new_webhook_url"]}),
        (
            gettext_lazy("For e-mail"),
            {"fields": ["recipients", "sender", "host", "port", "security", "username", "new_password"]},
        ),
    ]

    def response_add(self, request: HttpRequest, obj: Channel, post_url_continue: str | None = None) -> HttpResponse:
        return self._test(request, obj) or super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Channel) -> HttpResponse:
        return self._test(request, obj) or super().response_change(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        """Deliveries have no delete permission of their own, but are deleted with their channel."""
        rows, counts, _permissions, protected = super().get_deleted_objects(objs, request)
        return rows, counts, set(), protected

    def _test(self, request: HttpRequest, channel: Channel) -> HttpResponse | None:
        if "_test" not in request.POST:
            return None

        def send() -> None:
            try:
                sending.send(channel, message.TEST)
            except message.NotSent as error:
                messages.error(request, _("The channel is saved, but the test failed. %(error)s") % {"error": error})
            else:
                messages.success(request, _("The channel is saved, and a test alert was sent."))

        transaction.on_commit(send)  # The admin's transaction must not stay open during the call.
        return redirect("admin:fallback_worker_channel_change", channel.pk)
