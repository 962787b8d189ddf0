"""Base classes and column formatters that the admin's lists share."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

LAST_PAGE = 10**6


class ReadOnlyMixin:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class LargeTableAdmin(ReadOnlyMixin, admin.ModelAdmin):
    """A table that may hold millions of rows: counted once, newest first, and searched through indexes alone."""

    ordering = ["-id"]
    list_per_page = 50
    list_select_related = ()  # A join can make SQLite sort the whole table; the few related rows are prefetched.
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER


class LabelLinkMixin:
    @admin.display(description=gettext_lazy("label"))
    def label_link(self, row: Any) -> str:
        url = reverse("admin:labels_label_change", args=[row.label_id])
        return format_html('<a href="{}">{}</a>', url, row.label.reference or row.label_id)


class UncountedChangeList(ChangeList):
    """Pages with no total, where counting would read every row. Its pagination.html includes `_newer_older.html`."""

    def get_results(self, request: HttpRequest) -> None:
        page, size = min(max(self.page_num, 1), LAST_PAGE), self.list_per_page
        found = list(self.queryset[(page - 1) * size : page * size + 1])
        self.result_list = found[:size]
        self.result_count = self.full_result_count = len(self.result_list)
        self.can_show_all = self.multi_page = self.show_admin_actions = self.show_full_result_count = False
        self.newer = self.get_query_string({PAGE_VAR: page - 1}) if page > 1 else ""
        self.older = self.get_query_string({PAGE_VAR: page + 1}) if len(found) > size else ""


class UncountedMixin:
    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return UncountedChangeList


def badge(tone: str, text: object) -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


def truncated(text: str) -> str:
    return format_html('<span title="{}">{}</span>', text, Truncator(text).chars(90)) if text else ""


def format_duration(start: datetime, end: datetime) -> str:
    """Like `timesince`, but in seconds below two minutes, since retries are seconds apart."""
    seconds = int((end - start).total_seconds())
    return f"{max(seconds, 0)}\N{NO-BREAK SPACE}s" if seconds < 120 else timesince(start, end, depth=1)


def format_due(moment: datetime | None) -> str:
    if moment is None:
        return admin.site.empty_value_display  # A form would print None as the word.
    now = timezone.now()
    return (
        _("in\N{NO-BREAK SPACE}%(time)s") % {"time": format_duration(now, moment)}
        if (moment - now).total_seconds() >= 1
        else _("now")
    )


def label_search_filter(search_term: str) -> Q:
    term = search_term.strip()
    match = Q(reference=term) | Q(tracking_number=term)
    return match | Q(pk=term) if term.isascii() and term.isdigit() and len(term) < 19 else match
