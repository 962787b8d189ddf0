"""Who registered, printed, voided or decided what."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labelkeep.access.models import Activity
from labels.admin.display import LabelLinkMixin, LargeTableAdmin, UncountedMixin, label_search_filter, truncated
from labels.models import Event, Label
from labels.models.label import HAS_ACTOR, UNCOMMON_KIND
from packages_app.validation import clean_text

AUTOMATIC_KINDS = [Event.Kind.PENDING, Event.Kind.READY, Event.Kind.NEEDS_ATTENTION, Event.Kind.SPARE_PURCHASE]
CREATING_ACTIONS = {"registered": gettext_lazy("Registered"), "edited": gettext_lazy("Edited")}
ACTIONS = CREATING_ACTIONS | {kind.value: kind.label for kind in Event.Kind if kind not in AUTOMATIC_KINDS}


class ActionFilter(admin.SimpleListFilter):
    title = gettext_lazy("what was done")
    parameter_name = "did"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(kind, str(title)) for kind, title in ACTIONS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if (action := self.value()) not in ACTIONS:
            return queryset
        # These filters narrow the rows before the costly `action` annotation is evaluated.
        if action == "edited":
            queryset = queryset.filter(label__in=Label.objects.filter(replaces__gt=0))  # A range uses the index.
        elif action not in CREATING_ACTIONS:
            queryset = queryset.filter(UNCOMMON_KIND, kind=action)
        return queryset.filter(action=action)


class DayFilter(admin.DateFieldListFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = _("date")


class ActivityAdmin(LabelLinkMixin, UncountedMixin, LargeTableAdmin):
    list_display = ["at", "who", "did", "label_link", "tracking_number", "details"]
    list_display_links = None
    fields = ["at", "who", "did", "label_link", "tracking_number", "details"]
    list_filter = [ActionFilter, ("at", DayFilter)]
    search_fields = ["actor"]
    search_help_text = gettext_lazy("A person’s or token’s name, or a whole reference or tracking number.")
    ordering = ["-at", "-id"]
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Activity]:
        # A label's first event records its creation, whatever its kind. An edit cancels a label and creates another.
        is_first = ~Exists(Event.objects.filter(label=OuterRef("label"), pk__lt=OuterRef("pk")))
        is_replacement = Exists(Label.objects.filter(pk=OuterRef("label"), replaces__isnull=False))
        was_replaced = Exists(Label.objects.filter(replaces=OuterRef("label")))
        action = Case(
            When(is_first, then=Case(When(is_replacement, then=Value("edited")), default=Value("registered"))),
            When(Q(kind=Event.Kind.CANCELLED) & was_replaced, then=Value("")),
            default="kind",
        )
        events = super().get_queryset(request).filter(HAS_ACTOR)
        return events.annotate(action=action).filter(action__in=ACTIONS).prefetch_related("label")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if term := clean_text(search_term):
            names = [name for name in _actors() if f" {name}".casefold().endswith(f" {term}".casefold())]
            labels = Label.objects.filter(label_search_filter(term))
            queryset = queryset.filter(Q(actor__in=names) | Q(label__in=labels if labels.exists() else []))
        return queryset, False

    @admin.display(description=gettext_lazy("who"))
    def who(self, event: Activity) -> str:
        return event.actor

    @admin.display(description=gettext_lazy("did"))
    def did(self, event: Activity) -> str:
        return str(ACTIONS[event.action])  # type: ignore[attr-defined]

    @admin.display(description=gettext_lazy("tracking number"))
    def tracking_number(self, event: Activity) -> str:
        return event.label.tracking_number

    @admin.display(description=gettext_lazy("details"))
    def details(self, event: Activity) -> str:
        return truncated(event.translated_note)


def _actors() -> Iterator[str]:
    """Steps through the index from one name to the next, where DISTINCT would read every event."""
    names = Event.objects.filter(HAS_ACTOR).order_by("actor").values_list("actor", flat=True)
    name: str | None = ""
    while name := names.filter(actor__gt=name).first():
        yield name
