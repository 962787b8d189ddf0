"""Spending over time, with a chart for each currency."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from django.utils.formats import date_format, number_format
from django.utils.translation import gettext as _

from packages_app.common.charts import Chart, bar_chart
from packages_app.packages.measures import money
from packages_app.reports.postage.figures import amount_of
from packages_app.reports.postage.totals import Grouped

MAX_DAYS_BY_DAY = 92
MAX_DAYS_BY_MONTH = 5 * 366


def charts_of(days: Grouped, first: date, last: date) -> list[Chart]:
    """Where no price is known, the one chart counts labels. A single day has none."""
    if first == last or not days:
        return []
    starts, start_of, pattern = _bars(first, last)
    times = [date_format(start, pattern) for start in starts]
    labels, cents = Counter[date](), Counter[tuple[date, str]]()
    for (day, currency), figures in days.items():
        labels[start_of(day)] += figures.labels
        cents[start_of(day), currency] += figures.charged_cents - figures.refunded_cents
    charts = []
    for currency in sorted({currency for (_start, currency), spent in cents.items() if spent}):
        values, in_words = [cents[start, currency] for start in starts], partial(_money, currency)
        charts.append(bar_chart(_("Spent"), "success", in_words(sum(values)), times, values, in_words))
    counts, grouped = [labels[start] for start in starts], partial(number_format, force_grouping=True)
    return charts or [bar_chart(_("Labels made"), "success", grouped(sum(counts)), times, counts, grouped)]


def _money(currency: str, cents: int) -> str:
    return money(amount_of(cents), currency)


def _bars(first: date, last: date) -> tuple[list[date], Callable[[date], date], str]:
    """The first day of each bar, how to find a day's bar, and the format of its name."""
    length = (last - first).days + 1
    if length <= MAX_DAYS_BY_DAY:
        return [first + timedelta(days=index) for index in range(length)], lambda day: day, _("M j")
    years = range(first.year, last.year + 1)
    if length > MAX_DAYS_BY_MONTH:
        return [date(year, 1, 1) for year in years], lambda day: day.replace(month=1, day=1), "Y"
    months = [date(year, month, 1) for year in years for month in range(1, 13)]
    return [month for month in months if first.replace(day=1) <= month <= last], lambda day: day.replace(day=1), "M Y"
