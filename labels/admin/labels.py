"""The admin for labels: read-only, with their attempts and events, and actions to retry or cancel."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.utils import timezone

from labels.admin.calls import AttemptInline
from labels.admin.display import (
    LargeTableAdmin,
    ReadOnlyMixin,
    badge,
    format_due,
    format_duration,
    label_search_filter,
    truncated,
)
from labels.models import Event, Label, Status
from labels.purchase import actions
from labels.purchase.explain import explain, why_not_tried_now
from labels.shipment import Address
from labels.units import format_weight

UNFINISHED = [Status.PENDING, Status.NEEDS_ATTENTION]
UNREADABLE = "Cannot be read"
MAX_SELECTED = 900  # The confirmation has a field for each, and Django takes 1,000 fields in a form.


class UnfinishedForFilter(admin.SimpleListFilter):
    title = "unfinished for"
    parameter_name = "unfinished_for"
    MINUTES = {"0": "Any time", "5": "Over 5 minutes", "60": "Over an hour", "1440": "Over a day"}

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(self.MINUTES.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Label]) -> QuerySet[Label]:
        minutes = self.value()
        if minutes not in self.MINUTES:
            return queryset
        return queryset.filter(status__in=UNFINISHED, created_at__lte=timezone.now() - timedelta(minutes=int(minutes)))


class EventInline(ReadOnlyMixin, admin.TabularInline):
    model = Event
    fields = ["at", "kind", "actor", "note"]
    ordering = ["-id"]


@admin.register(Label)
class LabelAdmin(LargeTableAdmin):
    list_display = ["id", "reference", "state", "provider", "age", "attempt_count", "next_try", "error"]
    list_display_links = ["id", "reference"]
    list_filter = ["status", "provider", UnfinishedForFilter]
    search_fields = ["reference"]
    search_help_text = "A whole reference, tracking number or id."
    actions = ["retry_now", "cancel"]
    inlines = [AttemptInline, EventInline]
    fieldsets = [
        (None, {"fields": ["reference", "state", "why", "provider", "step", "next_try", "last_error", "created_at"]}),
        ("Shipment", {"classes": ["collapse"], "fields": ["recipient", "sender", "weight"]}),
        (
            "Purchase",
            {
                "classes": ["collapse"],
                "fields": ["key", "tracking_number", "carrier", "service", "purchase_id", "bought_at", "test", "drawn"],
            },
        ),
        (
            "Retries",
            {
                "classes": ["collapse"],
                "fields": ["attempt_count", "failures", "strikes", "called_at", "lease_until", "cancel_requested"],
            },
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Label]:
        return super().get_queryset(request).prefetch_related("provider__health")

    def get_sortable_by(self, request: HttpRequest) -> list[Any]:
        """Columns with no index are offered only for the unfinished labels, which are few."""
        only_unfinished = (
            request.GET.get("status__exact") in UNFINISHED or UnfinishedForFilter.parameter_name in request.GET
        )
        return ["id", "age", "attempt_count", "next_try"] if only_unfinished else ["id", "age"]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        return queryset.filter(label_search_filter(search_term)) if search_term.strip() else queryset, False

    @admin.display(description="status")
    def state(self, label: Label) -> str:
        return badge(label.status, label.get_status_display())

    @admin.display(ordering="-id")
    def age(self, label: Label) -> str:
        return format_duration(label.created_at, timezone.now())

    @admin.display(description="next try", ordering="next_attempt_at")
    def next_try(self, label: Label) -> str | None:
        return format_due(explain(label).next_attempt_at)

    @admin.display(description="last error")
    def error(self, label: Label) -> str:
        """A label that waits behind an open circuit has no error of its own."""
        return truncated(label.last_error or explain(label).text) if label.is_unfinished else ""

    def why(self, label: Label) -> str:
        return explain(label).text or self.get_empty_value_display()

    def recipient(self, label: Label) -> str:
        return _one_line(shipment.recipient) if (shipment := label.readable_shipment) else UNREADABLE

    def sender(self, label: Label) -> str:
        return _one_line(shipment.sender) if (shipment := label.readable_shipment) else UNREADABLE

    def weight(self, label: Label) -> str:
        return format_weight(shipment.weight_g) if (shipment := label.readable_shipment) else UNREADABLE

    def has_act_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("labels.change_label")

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context["may_act"] = self.has_act_permission(request)
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.action(description="Retry now", permissions=["act"])
    def retry_now(self, request: HttpRequest, queryset: QuerySet[Label]) -> None:
        if self._check_selection_size(request, queryset):
            provider_ids = queryset.filter(status__in=UNFINISHED).values_list("provider", flat=True)
            obstacle = why_not_tried_now(set(provider_ids))
            self._apply(request, queryset, actions.retry_now, "queued" if obstacle else "will be tried now")
            if obstacle:
                self.message_user(request, obstacle, messages.WARNING)

    @admin.action(description="Cancel", permissions=["act"])
    def cancel(self, request: HttpRequest, queryset: QuerySet[Label]) -> HttpResponse | None:
        if not self._check_selection_size(request, queryset):
            return None
        unfinished = queryset.filter(status__in=UNFINISHED)
        if "confirmed" in request.POST or not unfinished.exists():
            self._apply(request, queryset, _cancel_unless_ready, "cancelled, or will be once the provider has answered")
            return None
        context = {
            "title": "Cancel these labels?",
            "opts": self.opts,
            "labels": unfinished,
            "finished": queryset.count() - len(unfinished),
            "checkbox_name": ACTION_CHECKBOX_NAME,
        }
        return TemplateResponse(
            request, "admin/labels/label/cancel.html", self.admin_site.each_context(request) | context
        )

    def _check_selection_size(self, request: HttpRequest, queryset: QuerySet[Label]) -> bool:
        if queryset.filter(status__in=UNFINISHED).count() <= MAX_SELECTED:
            return True
        self.message_user(request, f"Choose at most {MAX_SELECTED:,} unfinished labels at a time.", messages.ERROR)
        return False

    def _apply(
        self, request: HttpRequest, queryset: QuerySet[Label], act: Callable[[Label, str], object], result: str
    ) -> None:
        chosen, done, refusals = queryset.count(), 0, set()
        for pk in list(queryset.filter(status__in=UNFINISHED).values_list("pk", flat=True)):
            label = Label.objects.get(pk=pk)
            try:
                if label.is_unfinished:
                    act(label, request.user.get_username())
                    done += 1
            except actions.NotPossible as refusal:
                refusals.add(str(refusal))
        if done:
            self.message_user(request, f"{done} label{pluralize(done)} {result}.", messages.SUCCESS)
        if left := chosen - done:
            why = " ".join(sorted(refusals)) or "This applies only to labels that are pending or need attention."
            self.message_user(request, f"{left} label{pluralize(left)} left unchanged. {why}", messages.WARNING)


def _cancel_unless_ready(label: Label, actor: str) -> None:
    if not actions.cancel_unfinished(Label.objects.filter(pk=label.pk), actor):
        raise actions.NotPossible("It was finished or edited meanwhile.")


def _one_line(address: Address) -> str:
    return ", ".join(filter(None, address.to_json().values()))
