"""The alerts that were raised, and whether each message arrived."""

from django.contrib import admin
from django.contrib.admin.utils import display_for_value
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from fallback_worker.models import Alert, AlertDelivery
from labels.admin.display import LargeTableAdmin, ReadOnlyMixin, badge, format_due


class DeliveryInline(ReadOnlyMixin, admin.TabularInline):
    model = AlertDelivery
    fields = ["channel", "kind", "sent_at", "tries", "next_try", "last_error"]
    readonly_fields = ["next_try"]
    ordering = ["pk"]

    @admin.display(description=gettext_lazy("next try"))
    def next_try(self, delivery: AlertDelivery) -> str:
        return format_due(delivery.due_at)


@admin.register(Alert)
class AlertAdmin(LargeTableAdmin):
    list_display = ["problem", "state", "since", "ended", "notified"]
    fields = ["problem", "state", "what_to_do", "since", "ended"]
    sortable_by = ()
    inlines = [DeliveryInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Alert]:
        return super().get_queryset(request).exclude(raised_at=None).prefetch_related("deliveries__channel")

    @admin.display(description=gettext_lazy("problem"))
    def problem(self, alert: Alert) -> str:
        return str(alert)

    @admin.display(description=gettext_lazy("what to do"))
    def what_to_do(self, alert: Alert) -> str:
        return alert.wording["advice"]

    @admin.display(description=gettext_lazy("state"))
    def state(self, alert: Alert) -> str:
        return badge("down", _("Open")) if alert.is_open else badge("done", _("Ended"))

    @admin.display(description=gettext_lazy("ended"))
    def ended(self, alert: Alert) -> str:
        return display_for_value(None if alert.is_open else alert.clear_since, self.get_empty_value_display())

    @admin.display(description=gettext_lazy("told"))
    def notified(self, alert: Alert) -> str:
        latest = {delivery.channel.name: delivery for delivery in sorted(alert.deliveries.all(), key=lambda d: d.pk)}
        return format_html_join(" ", "{}", ([_progress(*each)] for each in latest.items())) or _("Nobody")


def _progress(name: str, delivery: AlertDelivery) -> str:
    if delivery.sent_at:
        return (
            badge("down", _("%(name)s: some refused") % {"name": name}) if delivery.last_error else badge("done", name)
        )
    return (
        badge("waiting", _("%(name)s: trying") % {"name": name})
        if delivery.due_at
        else badge("down", _("%(name)s: not sent") % {"name": name})
    )
