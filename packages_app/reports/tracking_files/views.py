"""The page that downloads a tracking file, for a range of days or for the packages that were ticked."""

from django import forms
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from packages_app.bench.views.files import selected_ids
from packages_app.common.spreadsheets import CONTENT_TYPES
from packages_app.models import Package
from packages_app.reports.days import DayRangeForm
from packages_app.reports.tracking_files import files
from packages_app.reports.tracking_files.files import Kind
from packages_app.reports.tracking_files.parcels import reportable

MAX_PACKAGES = 200_000


class KindForm(forms.Form):
    kind = forms.ChoiceField(label=_("Format"), choices=Kind.choices)


class DaysForm(KindForm, DayRangeForm):
    def packages(self) -> QuerySet[Package]:
        return Package.objects.filter(label__bought_at__range=self.moments)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def tracking_file(request: HttpRequest) -> HttpResponseBase:
    selected = sorted(selected_ids(request))
    sent = request.POST if request.method == "POST" else request.GET
    form = (KindForm if selected else DaysForm)(sent if "kind" in sent else None)
    ticked = Package.objects.filter(pk__in=selected)
    if form.is_valid():
        kind, packages = Kind(form.cleaned_data["kind"]), form.packages() if isinstance(form, DaysForm) else ticked
        ids = sorted(reportable(packages).values_list("pk", flat=True)[: MAX_PACKAGES + 1])
        if len(ids) > MAX_PACKAGES:
            form.add_error(None, _("That is too many labels for one file. Choose fewer days."))
        elif file := files.build(ids, kind):
            name = f"tracking-{form.cleaned_data.get('last_day') or timezone.localdate()}.{kind.value}"
            content_type = CONTENT_TYPES.get(kind.value, "text/tab-separated-values; charset=utf-8")
            return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
        elif ids and kind == Kind.AMAZON:
            form.add_error(None, _("None of these labels is for an Amazon order."))
        else:
            form.add_error(None, _("There is no label to put in the file."))
    context = {"form": form, "selected": selected, "left_out": len(selected) - reportable(ticked).count()}
    return render(request, "reports/tracking_file.html", context)
