"""Bar charts, as the numbers that `status/_chart.html` draws."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from labelkeep.status.hourly_stats import HourStats
from labels.models import Provider
from packages_app.templatetags.formatting import grouped

HEIGHT = 60
BAR_STEP = 10


@dataclass(frozen=True)
class Chart:
    title: str
    tone: str
    headline: str
    peak: str
    axis: list[str]
    bars: list[tuple[str, str]]  # An SVG path, and its hour and value in words.


def charts_of(provider: Provider, day: dict[datetime, dict[int, HourStats]]) -> list[Chart]:
    times = [f"{timezone.localtime(start):%H:%M}" for start in day]
    hours = [by_provider.get(provider.pk) or HourStats() for by_provider in day.values()]

    def chart(title: str, tone: str, values: list[int], headline: str, format_value: Callable[[int], str]) -> Chart:
        peak = max(values)
        bars = [
            (_bar(index, value / peak), f"{time}: {format_value(value)}")
            for index, (time, value) in enumerate(zip(times, values, strict=True))
            if value
        ]
        return Chart(title, tone, headline, format_value(peak) if peak else "", times[::6], bars)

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


def _bar(index: int, share: float) -> str:
    return f"M{index * BAR_STEP + 1} {HEIGHT}v-{max(2, round(share * HEIGHT))}h{BAR_STEP - 2}V{HEIGHT}z"


def _duration(milliseconds: int) -> str:
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{number_format(round(milliseconds / 1000, 1))} s"
