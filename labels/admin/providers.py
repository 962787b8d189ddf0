"""Providers: their settings, their health, and a test of the connection."""

from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from labels.admin.display import badge, truncated
from labels.admin.provider_form import ProviderForm, form_with_adapter_settings
from labels.admin.provider_kinds import unused_fields
from labels.admin.provider_settings import all_setting_fields, setting_fields, setting_fieldsets
from labels.models import Attempt, Label, Provider, Status
from labels.providers.connection import check_connection, check_paths
from labels.purchase.provider_changes import make_default, save_provider
from labels.signals import provider_saved_in_admin

ONLY_WHEN_EDITING = {"new_key", "remove_key", "same_account", "new_default"}
ONLY_ONCE_SAVED = {"condition", "last_error", "remove_key", "same_account", "archived"}


@admin.register(Provider)
class ProviderAdmin(admin.ModelAdmin):
    form = ProviderForm
    list_display = ["name", "kind", "condition", "pending", "is_default", "fallback", "last_error"]
    readonly_fields = ["condition", "last_error"]
    actions = None
    FIELDSETS_BEFORE_SETTINGS: list[tuple[Any, dict[str, Any]]] = [
        (
            None,
            {
                "fields": [
                    "kind",
                    "name",
                    "condition",
                    "last_error",
                    "is_default",
                    "test",
                    "paused",
                    "archived",
                    "new_default",
                ]
            },
        ),
        (gettext_lazy("Connection"), {"fields": ["new_key", "remove_key", "url", "same_account"]}),
        (gettext_lazy("House labels"), {"fields": ["gs1_prefix"]}),
        (
            gettext_lazy("When a reply is lost"),
            {
                "description": gettext_lazy(
                    "Select only what the provider promises. With none selected, a person decides each case."
                ),
                "fields": ["free", "idempotent", "lookup"],
            },
        ),
    ]
    FIELDSETS_AFTER_SETTINGS: list[tuple[Any, dict[str, Any]]] = [
        (
            gettext_lazy("Spending"),
            {"classes": ["collapse"], "fields": ["max_price", "max_daily_spend", "quote_tolerance_percent"]},
        ),
        (
            gettext_lazy("Limits"),
            {
                "classes": ["collapse"],
                "fields": [
                    "timeout_s",
                    "max_concurrency",
                    "rate_per_second",
                    "failures_to_open",
                    "give_up_after_s",
                    "key_lifetime_s",
                    "settle_s",
                ],
            },
        ),
        (gettext_lazy("Failover"), {"classes": ["collapse"], "fields": ["mirrors", "fallback", "fallback_after_s"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Provider]:
        waiting = Label.objects.filter(provider=OuterRef("pk"), next_attempt_at__isnull=False)
        count = Subquery(waiting.values("provider").annotate(count=Count("*")).values("count"))
        providers = super().get_queryset(request).select_related("health", "fallback")
        # A form that is refused has already changed the provider's own fields, so the condition reads these.
        return providers.annotate(pending_count=count, stored_paused=F("paused"), stored_archived=F("archived"))

    def get_form(self, request: HttpRequest, obj: Provider | None = None, change: bool = False, **kwargs: Any) -> Any:
        # The read-only page takes its help texts from the form's Meta.
        help_texts = {field.form_name: field.help_text for field in all_setting_fields()}
        return super().get_form(
            request, obj, change, form=form_with_adapter_settings(), help_texts=help_texts, **kwargs
        )

    def get_fieldsets(self, request: HttpRequest, obj: Provider | None = None) -> Any:
        hidden = ONLY_ONCE_SAVED if obj is None else set()
        readonly = {}
        if obj and not self.has_change_permission(request, obj):
            hidden = ONLY_WHEN_EDITING | unused_fields(obj.kind)
            readonly = {field.form_name: field.readonly_field() for field in setting_fields(obj.kind)}
        elif obj and _was_used(obj):  # An unused provider can change kind, so provider.js hides its fields.
            hidden = unused_fields(obj.kind)
        if not (obj and obj.needs_successor):
            hidden = hidden | {"new_default"}
        return [
            (title, group | {"fields": shown})
            for title, group in [*self.FIELDSETS_BEFORE_SETTINGS, *setting_fieldsets(), *self.FIELDSETS_AFTER_SETTINGS]
            if (shown := [readonly.get(name, name) for name in group["fields"] if name not in hidden])
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Provider | None = None) -> list[str]:
        return [*self.readonly_fields, "kind"] if obj and _was_used(obj) else list(self.readonly_fields)

    def has_delete_permission(self, request: HttpRequest, obj: Provider | None = None) -> bool:
        """A provider that has been used can only be archived, because label history refers to it."""
        return super().has_delete_permission(request, obj) and not (obj and _was_used(obj))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, permissions, protected = super().get_deleted_objects(objs, request)
        if any(provider.needs_successor for provider in objs):
            protected = [*protected, _("Its place as the default provider. Choose a new default on its page first.")]
        return deleted, counts, permissions, protected

    def save_model(self, request: HttpRequest, obj: Provider, form: ProviderForm, change: bool) -> None:
        save_provider(obj, same_account=form.cleaned_data["same_account"])
        if new_default := form.cleaned_data["new_default"]:
            make_default(new_default)
            self.message_user(request, _("%(name)s is now the default provider.") % {"name": new_default.name})
        provider_saved_in_admin.send(Provider, request=request, provider=obj)
        if "_test" in request.POST:
            transaction.on_commit(partial(self._report_connection_test, request, obj))

    def get_urls(self) -> list[URLPattern]:
        # A separate view, because the admin saves its form in a transaction, and provider calls must run outside one.
        view = self.admin_site.admin_view(require_POST(self.test_connection))
        return [path("<int:pk>/test/", view, name="labels_provider_test"), *super().get_urls()]

    def test_connection(self, request: HttpRequest, pk: int) -> HttpResponse:
        provider = get_object_or_404(Provider, pk=pk)
        if not self.has_change_permission(request, provider):
            raise PermissionDenied
        self._report_connection_test(request, provider)
        return redirect("admin:labels_provider_change", pk)

    def _report_connection_test(self, request: HttpRequest, provider: Provider) -> None:
        works, text = check_connection(provider)
        if works and (problem := check_paths(provider)):
            advice = _(
                "Either the URL or a path is wrong, or this system shows its paths only to a purchase. "
                "Check them, then register one package to be sure."
            )
            self.message_user(
                request,
                _("The test could not confirm the paths: %(problem)s %(advice)s")
                % {"problem": problem, "advice": advice},
                messages.WARNING,
            )
        elif works:
            note = " " + _("It is a test account: its labels are marked, and are not postage.") if provider.test else ""
            self.message_user(request, text + note, messages.SUCCESS)
        else:
            self.message_user(request, _("The test failed at %(text)s") % {"text": text}, messages.ERROR)

    @admin.display(description=gettext_lazy("condition"))
    def condition(self, provider: Any) -> str:
        is_test_key = provider.adapter.is_test_key(provider.api_key)
        test = badge("waiting", _("Test key") if is_test_key else _("Test account")) if provider.test else ""
        return format_html("{} {}", self._status_badge(provider), test)

    def _status_badge(self, provider: Any) -> str:
        if provider.stored_paused or provider.health.awaits_restore:
            return badge("waiting", _("Paused"))
        if provider.health.held_since:
            return badge("account", _("Account trouble"))
        if provider.health.is_down:
            return badge("down", _("Down"))
        return badge("", _("Archived")) if provider.stored_archived else badge("done", _("In service"))

    @admin.display(description=gettext_lazy("pending"))
    def pending(self, provider: Any) -> str:
        filters = {"provider__id__exact": provider.pk, "status__exact": Status.PENDING}
        url = reverse("admin:labels_label_changelist", query=filters)
        return format_html('<a href="{}">{}</a>', url, provider.pending_count or 0)

    @admin.display(description=gettext_lazy("last error"))
    def last_error(self, provider: Provider) -> str:
        return truncated(provider.health.last_error) or self.get_empty_value_display()


def _was_used(provider: Provider) -> bool:
    return provider.labels.exists() or Attempt.objects.filter(provider=provider).exists()
