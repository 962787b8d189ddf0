"""The list of packages."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from labels.models import Status
from packages_app.common.views import version_of
from packages_app.packages import filters, search
from packages_app.packages.filters import ListFilter
from packages_app.packages.status import explain_status
from packages_app.validation import clean_text

TABS = [
    ListFilter.TO_PRINT,
    Status.PENDING,
    Status.NEEDS_ATTENTION,
    ListFilter.SHIPPED_TODAY,
    Status.READY,
    Status.CANCELLED,
    Status.VOIDED,
]


class ListQuery(forms.Form):
    q = forms.CharField(required=False)
    status = forms.ChoiceField(choices=ListFilter.choices + Status.choices, required=False)
    before = forms.IntegerField(min_value=0, max_value=2**62, required=False)
    after = forms.IntegerField(min_value=0, max_value=2**62, required=False)


@require_safe
@never_cache
def package_list(request: HttpRequest) -> HttpResponse:
    query = ListQuery(request.GET)
    query.is_valid()  # Invalid parameters are ignored.
    params = query.cleaned_data
    text, status = clean_text(params.get("q", "")[:200]), params.get("status", "")
    if scanned := search.find_by_ticket(text):
        return redirect(scanned)
    page = search.find(text=text, status=status, before=params.get("before"), after=params.get("after"))
    rows = [(package, explain_status(package).text) for package in page.packages]
    counts = {} if text else filters.counts_by_filter()

    shown = [(row.pk, row.label_id, row.status, row.printed_at, row.loaded_at, row.shipped_at) for row in page.packages]
    version = version_of(counts, shown, [reason for _, reason in rows])
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {
        "page": page,
        "rows": rows,
        "text": text,
        "status": status,
        "tabs": [(tab.value, tab.label, counts.get(tab)) for tab in TABS],
        "version": version,
        "should_poll": any(row.status == Status.PENDING for row in page.packages) or bool(counts.get(Status.PENDING)),
    }
    return render(request, "packages/list.html", context)
