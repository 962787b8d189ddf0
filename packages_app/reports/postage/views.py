"""The Postage report, and its rows as a file."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from labels.models import Label, Void
from packages_app.common.spreadsheets import CONTENT_TYPES
from packages_app.models import PostageTotal
from packages_app.reports.days import DayRangeForm
from packages_app.reports.postage import export
from packages_app.reports.postage.charts import charts_of
from packages_app.reports.postage.figures import Figures
from packages_app.reports.postage.names import names_for
from packages_app.reports.postage.totals import DAY, Grouped, totals_for

MAX_EXPORTED = 200_000
REAL, TEST = "real", "test"


class Row(NamedTuple):
    name: str
    currency: str
    figures: Figures


class Period(NamedTuple):
    title: str
    first: str
    last: str


class ReportForm(DayRangeForm):
    by = forms.ChoiceField(choices=PostageTotal.By.choices, widget=forms.HiddenInput)
    labels = forms.ChoiceField(choices=[(REAL, REAL), (TEST, TEST)], required=False, widget=forms.HiddenInput)
    download = forms.ChoiceField(choices=[(name, name) for name in CONTENT_TYPES], required=False)


@require_safe
@never_cache
def postage(request: HttpRequest) -> HttpResponseBase:
    periods = _periods(timezone.localdate())
    defaults = {"first_day": periods[2].first, "last_day": periods[2].last, "by": PostageTotal.By.CARRIER.value}
    form = ReportForm(defaults | request.GET.dict())
    context: dict[str, Any] = {"form": form, "periods": periods}
    if form.is_valid():
        context |= _report(form)
        if file_format := form.cleaned_data["download"]:
            bought = Label.objects.filter(bought_at__range=form.moments, test=context["test"])
            ids = sorted(bought.values_list("pk", flat=True)[: MAX_EXPORTED + 1])
            if len(ids) <= MAX_EXPORTED:
                name = "postage-{}-{}.{}".format(*form.days, file_format)
                file = export.build(ids, file_format)
                return FileResponse(file, as_attachment=True, filename=name, content_type=CONTENT_TYPES[file_format])
            form.add_error(None, _("That is too many labels for one file. Choose fewer days."))
    return render(request, "reports/postage.html", context)


def _report(form: ReportForm) -> dict[str, Any]:
    by, chosen = form.cleaned_data["by"], form.cleaned_data["labels"]
    totals = totals_for(*form.days, [by])
    real, tests = totals.counts(test=False), totals.counts(test=True)
    # A site that is still practicing has nothing else to show.
    test = chosen == TEST if chosen else tests.labels > 0 and real.labels == real.not_postage
    spares = Void.objects.filter(spare=True, created_at__range=form.moments, provider__test=test)
    return {
        "is_complete": totals.is_complete,
        "test": test,
        "counts": tests if test else real,
        "others": (real if test else tests).labels,
        "spares": spares.count(),
        "amounts": {name: each for name, each in totals.by_currency(test=test).items() if each.charged_cents},
        "charts": charts_of(totals.by(DAY, test=test), *form.days),
        "by": PostageTotal.By(by),
        "groupings": PostageTotal.By.choices,
        "rows": _rows(totals.by(by, test=test), names_for(by)),
    }


def _rows(groups: Grouped, names: dict[str, str]) -> list[Row]:
    """The dearest first in each currency, and labels with no price last."""
    rows = [Row(names.get(name) or name, currency, figures) for (name, currency), figures in groups.items()]
    return sorted(rows, key=lambda row: (not row.currency, row.currency, -row.figures.spent, row.name))


def _periods(today: date) -> list[Period]:
    end_of_last_month = today.replace(day=1) - timedelta(days=1)
    periods = [
        (_("Today"), today, today),
        (_("Last 7 days"), today - timedelta(days=6), today),
        (_("Last 30 days"), today - timedelta(days=29), today),
        (_("This month"), today.replace(day=1), today),
        (_("Last month"), end_of_last_month.replace(day=1), end_of_last_month),
        (_("This year"), today.replace(month=1, day=1), today),
    ]
    return [Period(title, first.isoformat(), last.isoformat()) for title, first, last in periods]
