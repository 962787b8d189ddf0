"""Shops' syncs and tracking notices, to inspect and retry. Shops themselves are edited on their own pages."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from labels.admin.display import LargeTableAdmin, ReadOnlyMixin, badge, format_due, truncated
from packages_app.models import Shop, ShopSync, TrackingNotice
from packages_app.models.order import reference_key
from packages_app.shops import notifying, outbox, syncing
from packages_app.shops.connecting import sync_now

State = TrackingNotice.State


@admin.register(Shop)
class ShopAdmin(ReadOnlyMixin, admin.ModelAdmin):
    """Only an entry in the admin's index, and a target for the activity's links."""

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("shops:list")

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("shops:list")


class ShopJobAdmin(LargeTableAdmin):
    exclude = ["lease"]

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("packages_app.change_shop")

    @admin.display(description=gettext_lazy("next try"))
    def next_try(self, job: ShopSync | TrackingNotice) -> str:
        if job.due_at and job.shop.paused:
            return _("paused")
        return _("running") if job.lease else format_due(job.due_at)

    @admin.display(description=gettext_lazy("last message"))
    def message(self, job: ShopSync | TrackingNotice) -> str:
        return truncated(job.last_error and _(job.last_error))

    def report(self, request: HttpRequest, count: int, held: int, reason: str) -> None:
        if count > held:
            self.message_user(
                request, _("%(count)s will run now.") % {"count": number_format(count - held, force_grouping=True)}
            )
        if held:
            self.message_user(
                request,
                _("%(count)s must wait: %(reason)s.")
                % {"count": number_format(held, force_grouping=True), "reason": reason},
                messages.WARNING,
            )


@admin.register(ShopSync)
class ShopSyncAdmin(ShopJobAdmin):
    list_display = ["shop", "succeeded_at", "failing_since", "tries", "next_try", "message"]
    actions = ["retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ShopSync]:
        return super().get_queryset(request).select_related("shop")

    @admin.action(description=gettext_lazy("Sync now"), permissions=["retry"])
    def retry(self, request: HttpRequest, syncs: QuerySet[ShopSync]) -> None:
        for sync in syncs:
            sync_now(sync.shop)
        held = syncs.exclude(pk__in=syncing.jobs().values("pk")).count()
        self.report(request, len(syncs), held, _("the shop is paused, or a restore is not confirmed"))


@admin.register(TrackingNotice)
class TrackingNoticeAdmin(ShopJobAdmin):
    list_display = ["id", "order", "shop", "progress", "tracking_numbers", "sent_at", "tries", "next_try", "message"]
    list_filter = ["state", "shop"]
    search_fields = ["synced__order__match_reference"]
    search_help_text = gettext_lazy("An order’s whole number.")
    fields = ["order", "shop", "progress", "tracking_numbers", "sent_at", "tries", "next_try", "last_error"]
    actions = ["retry", "mark_as_handled"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[TrackingNotice]:
        return super().get_queryset(request).prefetch_related("shop", "synced__order")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if search_term.strip():
            queryset = queryset.filter(synced__order__match_reference=reference_key(search_term))
        return queryset, False

    @admin.display(description=gettext_lazy("order"))
    def order(self, notice: TrackingNotice) -> str:
        order = notice.synced.order
        return format_html('<a href="{}">{}</a>', order.get_absolute_url(), order) if order else str(notice.synced)

    @admin.display(description=gettext_lazy("state"))
    def progress(self, notice: TrackingNotice) -> str:
        return badge("done" if notice.state == State.SENT else notice.state, notice.get_state_display())

    @admin.display(description=gettext_lazy("tracking numbers"))
    def tracking_numbers(self, notice: TrackingNotice) -> str:
        return ", ".join(notice.numbers)

    @admin.action(description=gettext_lazy("Retry (the shop is first asked what it has)"), permissions=["retry"])
    @transaction.atomic
    def retry(self, request: HttpRequest, notices: QuerySet[TrackingNotice]) -> None:
        held = notices.exclude(pk__in=notifying.jobs().values("pk")).count()
        LogEntry.objects.log_actions(str(request.user.pk), notices.prefetch_related(None), CHANGE, "Retried.")
        reason = _("the shop is paused or not syncing, or a restore is not confirmed")
        self.report(request, outbox.run_again(notices), held, reason)

    @admin.action(description=gettext_lazy("Mark refused ones as handled by hand"), permissions=["retry"])
    @transaction.atomic
    def mark_as_handled(self, request: HttpRequest, notices: QuerySet[TrackingNotice]) -> None:
        refused = notices.prefetch_related(None).filter(state=State.REFUSED)
        LogEntry.objects.log_actions(str(request.user.pk), refused, CHANGE, "Handled by hand.")
        count = refused.update(state=State.NOT_SENT, last_error=gettext_noop("An admin handled it in the shop."))
        self.message_user(
            request,
            _("%(count)s marked as handled.") % {"count": number_format(count, force_grouping=True)},
            messages.SUCCESS if count else messages.WARNING,
        )
