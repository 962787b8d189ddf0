"""A provider's last 24 hours, as charts."""

from collections.abc import Callable
from datetime import datetime

from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from labelkeep.status.hourly_stats import HourStats
from labels.models import Provider
from packages_app.common.charts import Chart, bar_chart
from packages_app.templatetags.formatting import grouped


def charts_of(provider: Provider, day: dict[datetime, dict[int, HourStats]]) -> list[Chart]:
    times = [f"{timezone.localtime(start):%H:%M}" for start in day]
    hours = [by_provider.get(provider.pk) or HourStats() for by_provider in day.values()]

    def chart(title: str, tone: str, values: list[int], headline: str, format_value: Callable[[int], str]) -> Chart:
        title = _("%(title)s, 24 h") % {"title": title}
        return bar_chart(title, tone, headline, times, values, format_value)

    labels, failures = [hour.labels for hour in hours], [hour.failures for hour in hours]
    charts = [chart(_("Labels made"), "success", labels, grouped(sum(labels)), grouped)]
    if provider.adapter.offline:
        return charts
    calls = sum(hour.calls for hour in hours)
    mean = _duration(round(sum(hour.latency_ms * hour.calls for hour in hours) / calls)) if calls else "\N{EN DASH}"
    return [
        *charts,
        chart(_("Failed calls"), "error", failures, grouped(sum(failures)), grouped),
        chart(_("Mean latency"), "info", [hour.latency_ms for hour in hours], mean, _duration),
    ]


def _duration(milliseconds: int) -> str:
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{number_format(round(milliseconds / 1000, 1))} s"
