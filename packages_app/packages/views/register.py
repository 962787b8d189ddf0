"""The form: a new package, or the correction of one whose label was not bought."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from labels.models import Status
from labels.purchase.actions import NotPossible
from packages_app.common.views import actor, load_package
from packages_app.models import Package
from packages_app.models.package import LIVE
from packages_app.packages import registration
from packages_app.packages.autofill import address_book, preferences
from packages_app.packages.duplicates import Duplicate, find_duplicate
from packages_app.packages.forms import AddressForm, PackageForm, prefilled
from packages_app.packages.forms.problems import focus_first_problem, show_problems
from packages_app.packages.forms.rewrites import offered_rewrites
from packages_app.packages.reshipping import AlreadyReshipped, require_replaceable, reshipped_as
from packages_app.packages.shipments import validate_boxes
from packages_app.signals import registered_on_form
from packages_app.validation import Invalid

DOUBLE_CLICK_S = 10  # A repeat within this time is a double click, and gets no message.


@require_http_methods(["GET", "HEAD", "POST"])
def register(request: HttpRequest) -> HttpResponse:
    saved = preferences.for_user(request)
    form = PackageForm(request.POST if request.method == "POST" else None, preferences=saved.choices)
    return _register(request, form, last_package=saved.last_package)


@require_http_methods(["GET", "HEAD", "POST"])
def again(request: HttpRequest, pk: int) -> HttpResponse:
    return _register(request, _posted_or_prefilled(request, load_package(pk), prefilled.repeat_form), focus="weight")


@require_http_methods(["GET", "HEAD", "POST"])
def return_label(request: HttpRequest, pk: int) -> HttpResponse:
    return _register(request, _posted_or_prefilled(request, load_package(pk), prefilled.return_form), focus="weight")


def _posted_or_prefilled(
    request: HttpRequest, package: Package, prefill: Callable[[Package, dict[str, str]], PackageForm]
) -> PackageForm:
    return (
        PackageForm(request.POST)
        if request.method == "POST"
        else prefill(package, preferences.for_user(request).choices)
    )


@require_http_methods(["GET", "HEAD", "POST"])
def reship(request: HttpRequest, pk: int) -> HttpResponse:
    package = load_package(pk)
    if package.status in LIVE:
        messages.error(request, _("Void or cancel this package before you ship it again."))
        return redirect(package)
    if request.method != "POST" and reshipped_as(package):  # Its page links to the replacement.
        return redirect(package)
    return _register(request, _posted_or_prefilled(request, package, prefilled.reship_form), in_place_of=package)


@require_http_methods(["GET", "HEAD", "POST"])
def replacement(request: HttpRequest, pk: int) -> HttpResponse:
    package = load_package(pk)
    if request.method != "POST":  # A form that was sent is checked under the lock, which also knows a double click.
        try:
            require_replaceable(package)
        except NotPossible as error:
            messages.error(request, str(error))
            return redirect(error.replacement if isinstance(error, AlreadyReshipped) else package)
    form = _posted_or_prefilled(request, package, prefilled.replacement_form)
    return _register(request, form, replacement_for=package)


def _register(
    request: HttpRequest,
    form: PackageForm,
    in_place_of: Package | None = None,
    replacement_for: Package | None = None,
    **context: Any,
) -> HttpResponse:
    def save() -> Package | str:
        started_at = timezone.now()
        package = registration.register(
            form.shipment_input,
            provider=form.cleaned_data["provider"],
            sender=form.cleaned_data["sender"],
            allow_duplicate=form.allows_duplicate,
            actor=actor(request),
            idempotency_key=form.idempotency_key,
            in_place_of=in_place_of,
            replacement_for=replacement_for,
        )
        if (started_at - package.created_at).total_seconds() > DOUBLE_CLICK_S:
            messages.info(
                request, _("You already submitted that form, and this is its package. No second label was bought.")
            )
        else:
            boxes = [package] if in_place_of else list(package.boxes)
            registered_on_form.send(Package, request=request, packages=boxes)
            _save_for_autofill(form, package)
            # Only the blank form, which shows the last package, holds the operator's own choices.
            is_own_choice = "last_package" in context and not package.is_return
            preferences.remember(request, package, form.remembered_values if is_own_choice else {})
        if "and_next" in request.POST:
            return reverse("packages:register")
        return f"{package.get_absolute_url()}#print-boxes" if form.boxes else package

    return _process_form(request, form, save, in_place_of=in_place_of, replacement_for=replacement_for, **context)


def _save_for_autofill(form: PackageForm, package: Package) -> None:
    form.save_preset()
    if package.piece == 1 and not package.is_return:
        address_book.add(package)


@require_http_methods(["GET", "HEAD", "POST"])
def fix(request: HttpRequest, pk: int) -> HttpResponse:
    package = load_package(pk)
    can_edit = package.label.can_edit if package.label else package.status == Status.NEEDS_ATTENTION
    if request.method != "POST" and not can_edit:
        messages.error(request, _("This package can no longer be edited."))
        return redirect(package)
    form = _posted_or_prefilled(request, package, prefilled.fix_form)

    def save() -> Package | str:
        fixed = registration.correct(
            package,
            form.shipment_input,
            label_id=form.cleaned_data["label_id"],
            provider=form.cleaned_data["provider"] or registration.default_provider(),
            sender=form.cleaned_data["sender"] or registration.default_sender(),
            allow_duplicate=form.allows_duplicate,
            actor=actor(request),
        )
        _save_for_autofill(form, fixed)
        return _batch_page_url(request, fixed) if fixed.batch_id and "batch" in request.GET else fixed

    return _process_form(request, form, save, package=package)


def _batch_page_url(request: HttpRequest, package: Package) -> str:
    message = _("Row %(row)s was sent again. Status: %(status)s.")
    messages.info(request, message % {"row": package.row, "status": package.get_status_display().lower()})
    more = Package.objects.filter(batch=package.batch_id, status=Status.NEEDS_ATTENTION).exists()
    return reverse("batches:detail", args=[package.batch_id], query={"show": Status.NEEDS_ATTENTION} if more else None)


def _process_form(
    request: HttpRequest,
    form: PackageForm,
    save: Callable[[], Package | str],
    package: Package | None = None,
    focus: str = "name",
    **context: object,
) -> HttpResponse:
    duplicate = None
    if request.method != "POST" and package and "duplicate" in package.problems:
        duplicate = find_duplicate(package.reference)
    if request.method == "POST" and form.is_valid():
        try:
            return redirect(save())
        except Invalid as invalid:
            # First, since a field loses its cleaned value when it gets an error.
            if (provider := form.chosen_provider) and (sender := form.chosen_sender):
                shipments, _problems = validate_boxes(form.shipment_input, sender, provider)
                context["rewrites"] = offered_rewrites(form, shipments, provider)
            show_problems(form, invalid.problems)
        except Duplicate as error:
            duplicate = error.earlier
        except AlreadyReshipped as error:
            messages.error(request, str(error))
            return redirect(error.replacement)
        except NotPossible as error:
            form.add_error(None, str(error))
    focus_first_problem(form, default=None if duplicate else focus)
    context = {"form": form, "package": package, "duplicate": duplicate, "replacement_for": None} | context
    return render(request, "packages/form.html", context)


@login_not_required  # The set-up page uses it too. It reveals only a country's address format.
@require_safe
def address_labels(request: HttpRequest) -> HttpResponse:
    """The field labels for another country. The inputs are not replaced, so nothing typed meanwhile is lost."""
    form = AddressForm(request.GET, prefix=request.GET.get("prefix"))
    return render(request, "packages/_address_labels.html", {"form": form})
