"""The alerts that were raised, and whether each message arrived."""

from datetime import datetime

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from fallback_worker.models import Alert, AlertDelivery
from labels.admin.display import LargeTableAdmin, ReadOnlyMixin, badge, format_due


class DeliveryInline(ReadOnlyMixin, admin.TabularInline):
    model = AlertDelivery
    fields = ["channel", "kind", "sent_at", "tries", "next_try", "last_error"]
    readonly_fields = ["next_try"]
    ordering = ["pk"]

    @admin.display(description="next try")
    def next_try(self, delivery: AlertDelivery) -> str | None:
        return format_due(delivery.due_at)


@admin.register(Alert)
class AlertAdmin(LargeTableAdmin):
    list_display = ["title", "state", "since", "ended", "notified"]
    fields = ["title", "state", "advice", "since", "ended"]
    sortable_by = ()
    inlines = [DeliveryInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Alert]:
        return super().get_queryset(request).exclude(raised_at=None).prefetch_related("deliveries__channel")

    @admin.display
    def state(self, alert: Alert) -> str:
        return badge("down", "Open") if alert.is_open else badge("done", "Ended")

    @admin.display
    def ended(self, alert: Alert) -> datetime | None:
        return None if alert.is_open else alert.clear_since

    @admin.display(description="told")
    def notified(self, alert: Alert) -> str:
        latest = {delivery.channel.name: delivery for delivery in sorted(alert.deliveries.all(), key=lambda d: d.pk)}
        return format_html_join(" ", "{}", ([_progress(*each)] for each in latest.items())) or "Nobody"


def _progress(name: str, delivery: AlertDelivery) -> str:
    if delivery.sent_at:
        return badge("down", f"{name}: some refused") if delivery.last_error else badge("done", name)
    return badge("waiting", f"{name}: trying") if delivery.due_at else badge("down", f"{name}: not sent")
