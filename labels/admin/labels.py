"""The admin for labels: read-only, with their attempts and events, and actions to retry, move or cancel."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, ngettext_lazy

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
from labels.admin.provider_form import ProviderChoiceField
from labels.models import Event, Label, Provider
from labels.models.label import UNFINISHED
from labels.purchase import actions, moving
from labels.purchase.explain import explain, why_not_tried_now
from labels.shipment import Address
from labels.units import format_weight

UNREADABLE = gettext_lazy("Cannot be read")
MAX_SELECTED = 900  # The confirmation has a field for each, and Django takes 1,000 fields in a form.
MAX_NAMED = 20
QUEUED = ngettext_lazy("%(count)s label queued.", "%(count)s labels queued.", "count")
RETRIED = ngettext_lazy("%(count)s label will be tried now.", "%(count)s labels will be tried now.", "count")
CANCELLED = ngettext_lazy(
    "%(count)s label cancelled, or will be once the provider has answered.",
    "%(count)s labels cancelled, or will be once the provider has answered.",
    "count",
)


class MoveForm(forms.Form):
    target = ProviderChoiceField(
        Provider.objects.in_use(), label=gettext_lazy("Move to"), widget=forms.RadioSelect, empty_label=None
    )


class UnfinishedForFilter(admin.SimpleListFilter):
    title = gettext_lazy("unfinished for")
    parameter_name = "unfinished_for"
    MINUTES = {
        "0": gettext_lazy("Any time"),
        "5": gettext_lazy("Over 5 minutes"),
        "60": gettext_lazy("Over an hour"),
        "1440": gettext_lazy("Over a day"),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(self.MINUTES.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Label]) -> QuerySet[Label]:
        minutes = self.value()
        if minutes not in self.MINUTES:
            return queryset
        return queryset.filter(status__in=UNFINISHED, created_at__lte=timezone.now() - timedelta(minutes=int(minutes)))


class EventInline(ReadOnlyMixin, admin.TabularInline):
    model = Event
    fields = ["at", "kind", "actor", "details"]
    readonly_fields = ["details"]
    ordering = ["-id"]

    @admin.display(description=gettext_lazy("details"))
    def details(self, event: Event) -> str:
        return event.translated_note


@admin.register(Label)
class LabelAdmin(LargeTableAdmin):
    list_display = ["id", "reference", "state", "provider", "age", "attempt_count", "next_try", "error"]
    list_display_links = ["id", "reference"]
    list_filter = ["status", "provider", UnfinishedForFilter]
    search_fields = ["reference"]
    search_help_text = gettext_lazy("A whole reference, tracking number or id.")
    actions = ["retry_now", "move", "cancel"]
    inlines = [AttemptInline, EventInline]
    fieldsets = [
        (None, {"fields": ["reference", "state", "why", "provider", "step", "next_try", "last_error", "created_at"]}),
        (gettext_lazy("Shipment"), {"classes": ["collapse"], "fields": ["recipient", "sender", "weight"]}),
        (
            gettext_lazy("Purchase"),
            {
                "classes": ["collapse"],
                "fields": ["key", "tracking_number", "carrier", "service", "purchase_id", "bought_at", "test", "drawn"],
            },
        ),
        (
            gettext_lazy("Retries"),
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

    @admin.display(description=gettext_lazy("status"))
    def state(self, label: Label) -> str:
        return badge(label.status, label.get_status_display())

    @admin.display(description=gettext_lazy("age"), ordering="-id")
    def age(self, label: Label) -> str:
        return format_duration(label.created_at, timezone.now())

    @admin.display(description=gettext_lazy("next try"), ordering="next_attempt_at")
    def next_try(self, label: Label) -> str:
        return format_due(explain(label).next_attempt_at)

    @admin.display(description=gettext_lazy("last error"))
    def error(self, label: Label) -> str:
        """A label that waits behind an open circuit has no error of its own."""
        return truncated(label.last_error or explain(label).text) if label.is_unfinished else ""

    @admin.display(description=gettext_lazy("why"))
    def why(self, label: Label) -> str:
        return explain(label).text or self.get_empty_value_display()

    @admin.display(description=gettext_lazy("recipient"))
    def recipient(self, label: Label) -> str:
        return _one_line(shipment.recipient) if (shipment := label.readable_shipment) else str(UNREADABLE)

    @admin.display(description=gettext_lazy("sender"))
    def sender(self, label: Label) -> str:
        return _one_line(shipment.sender) if (shipment := label.readable_shipment) else str(UNREADABLE)

    @admin.display(description=gettext_lazy("weight"))
    def weight(self, label: Label) -> str:
        return format_weight(shipment.weight_g) if (shipment := label.readable_shipment) else str(UNREADABLE)

    def has_act_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("labels.change_label")

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context["may_act"] = self.has_act_permission(request)
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.action(description=gettext_lazy("Retry now"), permissions=["act"])
    def retry_now(self, request: HttpRequest, queryset: QuerySet[Label]) -> None:
        if self._check_selection_size(request, queryset):
            provider_ids = queryset.filter(status__in=UNFINISHED).values_list("provider", flat=True)
            obstacle = why_not_tried_now(set(provider_ids))
            self._apply(request, queryset, actions.retry_now, QUEUED if obstacle else RETRIED)
            if obstacle:
                self.message_user(request, obstacle, messages.WARNING)

    @admin.action(description=gettext_lazy("Cancel"), permissions=["act"])
    def cancel(self, request: HttpRequest, queryset: QuerySet[Label]) -> HttpResponse | None:
        if not self._check_selection_size(request, queryset):
            return None
        unfinished = queryset.filter(status__in=UNFINISHED)
        if "confirmed" in request.POST or not unfinished.exists():
            self._apply(request, queryset, _cancel_unless_ready, CANCELLED)
            return None
        return self._confirm(request, queryset, "admin/labels/label/cancel.html", {"title": _("Cancel these labels?")})

    @admin.action(description=gettext_lazy("Move to another provider"), permissions=["act"])
    def move(self, request: HttpRequest, queryset: QuerySet[Label]) -> HttpResponse | None:
        if not self._check_selection_size(request, queryset):
            return None
        chosen = queryset.count()
        # Read once: the list's own filters, such as the provider, stop matching a label that has moved.
        unfinished = Label.objects.filter(
            pk__in=list(queryset.filter(status__in=UNFINISHED).values_list("pk", flat=True))
        )
        if not unfinished.exists():
            self._report_left(request, chosen)
            return None
        form = MoveForm(request.POST if "confirmed" in request.POST else None)
        if not form.is_valid():
            context = {"title": _("Move these labels?"), "form": form}
            return self._confirm(request, queryset, "admin/labels/label/move.html", context)
        self._move(request, unfinished, form.cleaned_data["target"], chosen)
        return None

    def _move(self, request: HttpRequest, labels: QuerySet[Label], target: Provider, chosen: int) -> None:
        already_there = _("It is with %(name)s already.") % {"name": target.name}
        skipped = [(label, already_there) for label in labels.filter(provider=target)]
        try:
            moved = moving.move(labels, target, request.user.get_username())
        except actions.NotPossible as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return
        if moved.count:
            text = ngettext(
                "%(count)s label was moved to %(name)s.", "%(count)s labels were moved to %(name)s.", moved.count
            )
            self.message_user(request, text % {"count": moved.count, "name": target.name}, messages.SUCCESS)
        skipped += moved.skipped
        names_by_reason = defaultdict(list)
        for label, why in skipped:
            names_by_reason[why].append(label.reference or str(label))
        for why, names in names_by_reason.items():
            listed = ", ".join(names[:MAX_NAMED]) + ("…" if len(names) > MAX_NAMED else "")
            self._report_left(request, len(names), f"{why} ({listed})")
        if (finished := chosen - moved.count - len(skipped)) > 0:
            self._report_left(request, finished)

    def _confirm(
        self, request: HttpRequest, queryset: QuerySet[Label], template: str, context: dict[str, Any]
    ) -> HttpResponse:
        unfinished = queryset.filter(status__in=UNFINISHED)
        context = context | {
            "opts": self.opts,
            "labels": unfinished,
            "finished": queryset.count() - len(unfinished),
            "checkbox_name": ACTION_CHECKBOX_NAME,
        }
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)

    def _check_selection_size(self, request: HttpRequest, queryset: QuerySet[Label]) -> bool:
        if queryset.filter(status__in=UNFINISHED).count() <= MAX_SELECTED:
            return True
        self.message_user(
            request,
            _("Choose at most %(count)s unfinished labels at a time.")
            % {"count": number_format(MAX_SELECTED, force_grouping=True)},
            messages.ERROR,
        )
        return False

    def _apply(
        self, request: HttpRequest, queryset: QuerySet[Label], act: Callable[[Label, str], object], result: Any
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
            self.message_user(request, result % {"count": done}, messages.SUCCESS)
        if left := chosen - done:
            self._report_left(request, left, " ".join(sorted(refusals)))

    def _report_left(self, request: HttpRequest, count: int, why: str = "") -> None:
        left = ngettext("%(count)s label left unchanged.", "%(count)s labels left unchanged.", count) % {"count": count}
        why = why or _("This applies only to labels that are pending or need attention.")
        self.message_user(request, f"{left} {why}", messages.WARNING)


def _cancel_unless_ready(label: Label, actor: str) -> None:
    if not actions.cancel_unfinished(Label.objects.filter(pk=label.pk), actor):
        raise actions.NotPossible(_("It was finished or edited meanwhile."))


def _one_line(address: Address) -> str:
    return ", ".join(filter(None, address.to_json().values()))
