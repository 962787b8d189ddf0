"""Webhook endpoints with a test button, and their deliveries with a resend action."""

import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.webhooks import calls, endpoints, sending
from labels.admin.display import LargeTableAdmin, badge, format_due, truncated
from labels.validators import BaseURLValidator
from packages_app.common.secret_admin import SecretAdmin, SecretPage

State = WebhookDelivery.State
TONES = {State.WAITING.value: "waiting", State.DELIVERED.value: "done", State.FAILED.value: "down"}
EVENTS = [
    "on_ready",
    "on_needs_attention",
    "on_voided",
    "on_batch_finished",
    "on_shipped",
    "on_delivered",
    "on_delivery_problem",
    "on_warning",
]


class EndpointForm(forms.ModelForm):
    url = forms.CharField(
        label="URL",
        max_length=2000,
        validators=[BaseURLValidator(allow_query=True)],
        widget=forms.TextInput({"class": "vURLField"}),
    )
    renew = forms.BooleanField(
        label=gettext_lazy("Make a new secret"),
        required=False,
        help_text=gettext_lazy("The old one stops at once. Refused events are retried."),
    )


@admin.register(Endpoint)
class EndpointAdmin(SecretAdmin):
    already_made = gettext_lazy(
        "That secret was already made, and is shown only once. If you did not copy it, make a new one."
    )
    form = EndpointForm
    list_display = ["name", "health", "last_error", "waiting"]

    def get_fieldsets(self, request: HttpRequest, obj: Endpoint | None = None) -> Any:
        fields = ["name", "url", "enabled", *(["renew"] if obj else [])]
        return [(None, {"fields": fields}), (_("Tell it when"), {"fields": EVENTS})]

    @admin.display(description=gettext_lazy("health"))
    def health(self, endpoint: Endpoint) -> str:
        if not endpoint.enabled:
            return badge("", _("Off"))
        return badge("down", _("Failing")) if endpoint.failures else badge("done", _("On"))

    @admin.display(description=gettext_lazy("waiting"))
    def waiting(self, endpoint: Endpoint) -> str:
        url = reverse("admin:fallback_worker_webhookdelivery_changelist", query={"endpoint__id__exact": endpoint.pk})
        return format_html('<a href="{}">{}</a>', url, endpoint.deliveries.filter(due_at__isnull=False).count())

    def save_model(self, request: HttpRequest, obj: Endpoint, form: forms.ModelForm, change: bool) -> None:
        if not change or form.cleaned_data["renew"]:
            obj.new_secret()
        super().save_model(request, obj, form, change)
        endpoints.resume(obj)

    def response_add(self, request: HttpRequest, obj: Endpoint, post_url_continue: str | None = None) -> HttpResponse:
        return self._show_secret(request, obj)

    def response_change(self, request: HttpRequest, obj: Endpoint) -> HttpResponse:
        if request.POST.get("renew"):
            return self._show_secret(request, obj)
        if "_test" not in request.POST:
            return super().response_change(request, obj)
        transaction.on_commit(lambda: self._test(request, obj))  # The admin's transaction must not span the call.
        return redirect("admin:fallback_worker_endpoint_change", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        """An endpoint's deliveries are deleted with it, and are too many to list."""
        return [str(each) for each in objs], {str(self.opts.verbose_name_plural): len(objs)}, set(), []

    def _show_secret(self, request: HttpRequest, endpoint: Endpoint) -> HttpResponse:
        return SecretPage(request, "admin/fallback_worker/endpoint/secret.html", {"endpoint": endpoint})

    def _test(self, request: HttpRequest, endpoint: Endpoint) -> None:
        try:
            sending.send_test(endpoint)
        except calls.NotDelivered as error:
            messages.error(
                request, _("The endpoint is saved, but the test was not delivered. %(error)s") % {"error": error}
            )
        else:
            messages.success(request, _("The endpoint is saved, and it accepted a test event."))


@admin.register(WebhookDelivery)
class WebhookDeliveryAdmin(LargeTableAdmin):
    list_display = ["id", "event", "about", "endpoint", "outcome", "tries", "next_try", "error", "created_at"]
    list_filter = ["state", "endpoint"]
    fields = ["endpoint", "message_id", "outcome", "tries", "next_try", "last_error", "created_at", "body"]
    sortable_by = ["id"]
    actions = ["resend"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[WebhookDelivery]:
        return super().get_queryset(request).filter(endpoint__in=Endpoint.objects.all()).prefetch_related("endpoint")

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("fallback_worker.change_endpoint")

    @admin.action(description=gettext_lazy("Send again"), permissions=["resend"])
    def resend(self, request: HttpRequest, deliveries: QuerySet[WebhookDelivery]) -> None:
        messages.success(
            request,
            _("%(count)s will be sent again.")
            % {"count": number_format(sending.resend(deliveries), force_grouping=True)},
        )

    @admin.display(description=gettext_lazy("event"))
    def event(self, delivery: WebhookDelivery) -> str:
        return delivery.payload["type"]

    @admin.display(description=gettext_lazy("about"))
    def about(self, delivery: WebhookDelivery) -> str:
        data = delivery.payload["data"]
        name = _("Batch %(id)s") if self.event(delivery).startswith("batch") else _("Package %(id)s")
        return data.get("reference") or name % {"id": data["id"]}

    @admin.display(description=gettext_lazy("message id"))
    def message_id(self, delivery: WebhookDelivery) -> str:
        return delivery.message_id

    @admin.display(description=gettext_lazy("outcome"))
    def outcome(self, delivery: WebhookDelivery) -> str:
        return badge(TONES.get(delivery.state, ""), delivery.get_state_display())

    @admin.display(description=gettext_lazy("next try"))
    def next_try(self, delivery: WebhookDelivery) -> str:
        if delivery.due_at and delivery.endpoint.enabled:
            return format_due(max(delivery.due_at, delivery.endpoint.paused_until))
        return self.get_empty_value_display()

    @admin.display(description=gettext_lazy("error"))
    def error(self, delivery: WebhookDelivery) -> str:
        return truncated(delivery.last_error)

    @admin.display(description=gettext_lazy("body"))
    def body(self, delivery: WebhookDelivery) -> str:
        return format_html("<pre>{}</pre>", json.dumps(delivery.payload, indent=2, ensure_ascii=False))
