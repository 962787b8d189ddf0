"""The read-only admin for calls to providers: attempts and voids."""

from django.contrib import admin
from django.contrib.admin.views.main import SEARCH_VAR
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.formats import localize
from django.utils.html import format_html
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.admin.display import (
    LabelLinkMixin,
    LargeTableAdmin,
    ReadOnlyMixin,
    UncountedMixin,
    badge,
    format_due,
    label_search_filter,
    truncated,
)
from labels.models import Attempt, CallKind, Label, Outcome, Void


class AttemptColumns:
    @admin.display(description=gettext_lazy("outcome"))
    def result(self, attempt: Attempt) -> str:
        return badge(attempt.outcome, attempt.get_outcome_display() or _("No result"))

    @admin.display(description=gettext_lazy("message"))
    def short_message(self, attempt: Attempt) -> str:
        return truncated(attempt.message)


class AttemptInline(AttemptColumns, ReadOnlyMixin, admin.TabularInline):
    model = Attempt
    fields = ["when", "provider", "call", "result", "http_status", "duration_ms", "message"]
    readonly_fields = ["when", "result"]
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Attempt]:
        return super().get_queryset(request).prefetch_related("provider")

    @admin.display(description=gettext_lazy("started at"))
    def when(self, attempt: Attempt) -> str:
        url = reverse("admin:labels_attempt_change", args=[attempt.pk])
        return format_html('<a href="{}">{}</a>', url, localize(localtime(attempt.started_at)))


class CallAdmin(LabelLinkMixin, LargeTableAdmin):
    search_fields = ["label__reference"]
    search_help_text = gettext_lazy("A label’s whole reference, tracking number or id.")
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).prefetch_related("provider", "label")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if search_term.strip():
            queryset = queryset.filter(label__in=Label.objects.filter(label_search_filter(search_term)))
        return queryset, False


class RareKindFilter(admin.ChoicesFieldListFilter):
    """The field's index leaves out its usual value, and is used only by a query that says the same."""

    USUAL = {"outcome": Outcome.DONE, "call": CallKind.BUY}

    def queryset(self, request: HttpRequest, queryset: QuerySet[Attempt]) -> QuerySet[Attempt] | None:
        usual = self.USUAL[self.field_path]
        if self.lookup_val and usual not in self.lookup_val:
            queryset = queryset.exclude(**{self.field_path: usual})
        return super().queryset(request, queryset)


class ProviderFilter(admin.RelatedFieldListFilter):
    """Asks for the index of providers by stating its condition, unless a narrower index serves."""

    USUAL = {"outcome__exact": Outcome.DONE, "call__exact": CallKind.BUY, "unsettled__exact": "0", SEARCH_VAR: ""}

    def queryset(self, request: HttpRequest, queryset: QuerySet[Attempt]) -> QuerySet[Attempt] | None:
        found = super().queryset(request, queryset)
        is_narrowed = any(request.GET.get(name, usual) != usual for name, usual in self.USUAL.items())
        return found.filter(provider__gt=0) if found is not None and self.lookup_val and not is_narrowed else found


@admin.register(Attempt)
class AttemptAdmin(AttemptColumns, UncountedMixin, CallAdmin):
    list_display = [
        "started_at",
        "label_link",
        "provider",
        "call",
        "result",
        "http_status",
        "duration_ms",
        "short_message",
    ]
    list_filter = [("outcome", RareKindFilter), ("call", RareKindFilter), ("provider", ProviderFilter), "unsettled"]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "label_link",
                    "provider",
                    "call",
                    "result",
                    "message",
                    "tracking_number",
                    "started_at",
                    "duration_ms",
                ]
            },
        ),
        (
            gettext_lazy("Technical details"),
            {
                "classes": ["collapse"],
                "fields": ["url", "http_status", "key", "account", "traits", "deadline", "ended_at", "unsettled"],
            },
        ),
    ]


@admin.register(Void)
class VoidAdmin(CallAdmin):
    list_display = ["tracking_number", "label_link", "provider", "progress", "spare", "tries", "next_try", "last_error"]
    list_filter = ["state", "provider", "spare"]
    exclude = ["lease", "remembered"]

    @admin.display(description=gettext_lazy("state"))
    def progress(self, void: Void) -> str:
        return badge(void.state, void.get_state_display())

    @admin.display(description=gettext_lazy("next try"))
    def next_try(self, void: Void) -> str:
        return format_due(void.due_at)
