from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.formats import number_format
from django.utils.translation import gettext_lazy as _

from packages_app.models import Package
from packages_app.packages import search
from packages_app.packages.filters import filter_packages
from packages_app.packages.list_query import MAX_FOUND
from packages_app.validation import clean_text


@admin.register(Package)
class PackageAdmin(admin.ModelAdmin):
    list_display = ["id", "reference", "status", "created_at", "created_by", "printed_at"]
    list_filter = ["status"]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "reference",
                    "status",
                    "label",
                    "order",
                    "batch",
                    "sender",
                    "service",
                    "created_at",
                    "created_by",
                    "printed_at",
                    "loaded_at",
                ]
            },
        ),
        (
            _("Technical details"),
            {
                "classes": ["collapse"],
                "fields": [
                    "recipient_fields",
                    "weight_g",
                    "length_mm",
                    "width_mm",
                    "height_mm",
                    "items",
                    "customs",
                    "options",
                    "metadata",
                    "shipping_method",
                    "allow_duplicate",
                    "piece",
                    "pieces",
                    "consignment",
                    "is_return",
                    "replaces",
                    "warning",
                    "row",
                    "problems",
                    "fetched_at",
                    "erased_at",
                    "updated_at",
                ],
            },
        ),
    ]
    search_fields = ["reference"]
    search_help_text = _(
        "Type part of an order's number, a name, an e-mail or a SKU, or a whole tracking or box number."
    )
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by = ["id"]

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if not (text := clean_text(search_term)):
            return queryset, False
        scope = filter_packages(request.GET.get("status__exact", ""), searching=True)
        found = search.matching_ids(scope, text, MAX_FOUND + 1)
        if len(found) > MAX_FOUND:
            number = number_format(MAX_FOUND, force_grouping=True)
            self.message_user(request, _("Only the latest %(number)s matches are listed.") % {"number": number})
        return queryset.filter(pk__in=found[:MAX_FOUND]), False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Package | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Package | None = None) -> bool:
        return False
