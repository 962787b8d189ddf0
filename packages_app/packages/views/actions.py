"""An operator's actions on a label. `labels.purchase.actions` decides whether each is allowed."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from labels.manifests.actions import may_be_manifested
from labels.models import Label, Status
from labels.purchase import actions
from labels.purchase.explain import why_not_tried_now
from packages_app.common.fields import whole_number
from packages_app.common.views import actor, load_package, load_with_label
from packages_app.models import Package
from packages_app.models.package import LIVE
from packages_app.packages import actions as package_actions
from packages_app.packages import registration
from packages_app.packages.forms import LabelFileForm
from packages_app.packages.tracking import with_the_carrier
from packages_app.packages.views.detail import render_detail


def _run_action(request: HttpRequest, pk: int, action: Callable[[Label, str], object]) -> HttpResponse:
    package = load_with_label(pk)[0]
    try:
        with package_actions.current_label(package) as label:
            action(label, actor(request))
    except actions.NotPossible as error:
        messages.error(request, str(error))
        return redirect(package)
    return _start_and_redirect(package)


def _start_and_redirect(package: Package) -> HttpResponse:
    package.refresh_from_db(fields=["status"])
    return redirect(registration.start_and_wait(package))


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    def retry_and_explain(label: Label, actor: str) -> None:
        actions.retry_now(label, actor)
        if obstacle := why_not_tried_now([label.provider_id]):
            messages.warning(request, obstacle)

    return _run_action(request, pk, retry_and_explain)


@require_POST
def not_bought(request: HttpRequest, pk: int) -> HttpResponse:
    attempts = whole_number(request.POST.get("attempts", ""))
    return _run_action(request, pk, lambda label, actor: actions.decide_not_bought(label, actor, attempts))


class ApprovalForm(forms.Form):
    price = forms.DecimalField(max_digits=14, decimal_places=2)


@require_POST
def approve(request: HttpRequest, pk: int) -> HttpResponse:
    form = ApprovalForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("That price could not be read, so nothing was approved."))
        return redirect(load_package(pk))
    price, label = form.cleaned_data["price"], load_with_label(pk)[1]
    if label.approved_price == price and not label.awaits_approval:  # A double click.
        return _start_and_redirect(load_package(pk))
    return _run_action(request, pk, lambda label, actor: actions.approve_price(label, price, actor))


@require_http_methods(["GET", "HEAD", "POST"])
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    package = load_package(pk)
    then = request.GET.get("then")
    if request.method == "POST":
        package_actions.cancel_or_void(package, actor(request))
        if then == "reship":
            return redirect("packages:reship", pk)
        if then == "unused" and load_package(pk).status == Status.VOIDED:
            messages.success(request, _("The label of %(order)s was voided.") % {"order": package.title})
            return redirect("reports:unused")
        return _start_and_redirect(package)
    if package.status not in LIVE:
        return redirect(package)
    context = {"package": package, "label": package.label, "then": then, "tracking": with_the_carrier(package.label)}
    return render(request, "packages/cancel.html", context | {"manifested": may_be_manifested(package.label)})


@require_POST
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    package, label = load_with_label(pk)
    form = LabelFileForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            actions.supply_file(label, form.cleaned_data["file"], actor(request))
        except actions.NotPossible as error:
            form.add_error("file", str(error))
        else:
            return redirect(package)
    return render_detail(request, package, form)
