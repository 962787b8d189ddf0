"""A person says that a label was bought, or corrects what was said. A file is shown before it is accepted."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from labels.models import CallKind
from labels.purchase import actions, corrections
from packages_app.common.views import actor, load_package, load_with_label
from packages_app.models import Package
from packages_app.packages import actions as package_actions
from packages_app.packages import registration
from packages_app.packages.forms.decision import PreviewedBoughtForm


@require_http_methods(["GET", "HEAD", "POST"])
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    package, label = load_with_label(pk)
    if not label.awaits_decision:
        messages.info(request, _("This package is no longer waiting for a decision."))
        return _go_to(request, package)

    def save(tracking_number: str, file: bytes | None) -> None:
        actions.decide_bought(label, tracking_number, file, actor(request))
        registration.start_and_wait(load_package(pk))

    form = PreviewedBoughtForm(*_posted(request), file_required=actions.file_required(label))
    purchase = label.attempts.filter(call=CallKind.BUY, unsettled=True).select_related("provider").first()
    return _process(request, package, form, save, "packages/decide.html", purchase=purchase)


@require_http_methods(["GET", "HEAD", "POST"])
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    package, label = load_with_label(pk)
    if not corrections.can_correct(label):
        messages.error(request, _("Only a tracking number or file that a person gave can be corrected."))
        return _go_to(request, package)

    def save(tracking_number: str, file: bytes | None) -> None:
        if package_actions.correct_purchase(package, tracking_number, file, actor(request)):
            messages.success(request, _("Corrected. If the box has a wrong label, print this one and replace it."))

    initial = {"tracking_number": label.tracking_number}
    form = PreviewedBoughtForm(*_posted(request), file_required=False, initial=initial)
    form.fields["tracking_number"].disabled = not corrections.number_was_typed(label)
    return _process(request, package, form, save, "packages/correct.html")


def _posted(request: HttpRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def _process(
    request: HttpRequest,
    package: Package,
    form: PreviewedBoughtForm,
    save: Callable[[str, bytes | None], None],
    template: str,
    **context: object,
) -> HttpResponse:
    if form.is_valid() and form.preview is None:
        try:
            save(form.cleaned_data["tracking_number"], form.cleaned_data["file"])
        except actions.NotPossible as error:
            form.add_error(None, str(error))
        else:
            return _go_to(request, package)
    return render(request, template, {"package": package, "label": package.label, "form": form, **context})


def _go_to(request: HttpRequest, package: Package) -> HttpResponse:
    """htmx sends the form, so that the chosen file stays in it while its picture is shown."""
    url = package.get_absolute_url()
    return HttpResponseClientRedirect(url) if "HX-Request" in request.headers else redirect(url)
