"""A package's page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from labels.models import Status, Void
from labels.models.label import UNFINISHED
from labels.purchase import corrections
from labels.shipment import Address
from packages_app.common.snapshot import snapshot
from packages_app.common.views import load_package, version_of
from packages_app.models import AutoPrint, Package, Printout
from packages_app.packages.editing import boxes_going_elsewhere
from packages_app.packages.forms import LabelFileForm
from packages_app.packages.history import package_history
from packages_app.packages.reshipping import reshipped_as
from packages_app.packages.status import WAITS_FOR_AN_ADMIN, explain_status
from packages_app.packages.tracking import refresh_tracking_soon, tracking_summary
from packages_app.validation.customs import CONTENTS


@require_safe
@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    refresh_tracking_soon(load_package(pk).label)
    with snapshot():
        return render_detail(request, load_package(pk), LabelFileForm())


def render_detail(request: HttpRequest, package: Package, file_form: LabelFileForm) -> HttpResponse:
    label, explanation = package.label, explain_status(package)
    void = label.voids.filter(spare=False).last() if label and label.status == Status.VOIDED else None
    next_attempt_at = (
        explanation.next_attempt_at
        if explanation.next_attempt_at and explanation.next_attempt_at > timezone.now()
        else None
    )
    history, tracking = package_history(package, for_admin=request.user.is_staff), tracking_summary(label)
    replacement, going_elsewhere = reshipped_as(package), boxes_going_elsewhere(package)
    printouts = package.printouts.order_by("-pk")
    printed = set(printouts.not_dropped().values_list("kind", flat=True))
    latest = printouts.exclude(kind=Printout.Kind.FORMS).values_list("pk", "kind").first()
    print_progress = printouts.filter(pk=latest[0]).progress() if latest else None
    is_print_unanswered = printouts.unanswered().exists()
    version = version_of(
        package.printed_at,
        is_print_unanswered,
        sorted(printed),
        printouts.count(),
        print_progress,
        package.label_id,
        package.status,
        package.warning,
        package.loaded_at,
        package.shipped_at,
        label and label.step,
        explanation.text,
        next_attempt_at,
        history,
        void and (void.state, void.last_error),
        tracking,
        replacement,
        going_elsewhere,
    )
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    # Keep polling while a late answer could settle a label in doubt, or the provider could confirm a void.
    may_change = package.status in UNFINISHED or (void is not None and void.state == Void.State.WAITING)
    may_change |= tracking is not None and tracking.is_due and not tracking.error
    may_change |= AutoPrint.objects.filter(package=package, is_due=True).exists()
    has_printed_ticket = package.status == Status.PENDING and Printout.Kind.TICKET in printed
    is_in_progress = package.status == Status.PENDING or (print_progress and print_progress.waiting)
    needs_printing = package.is_to_print and not printouts.filter(kind=Printout.Kind.LABEL).queued().exists()
    recipient = package.recipient
    context = {
        "package": package,
        "label": label,
        "own_address": _own_address(package),
        "explanation": explanation,
        "waits_for_admin": explanation.code in WAITS_FOR_AN_ADMIN,
        "void": void,
        "can_correct": label is not None and corrections.can_correct(label),
        "replacement": replacement,
        "going_elsewhere": going_elsewhere,
        "tracking": tracking,
        "contents": package.customs and CONTENTS.get(package.customs.contents),
        "next_attempt_at": next_attempt_at,
        "history": history,
        "contacts": filter(None, [recipient.phone, recipient.email, recipient.tax_id]),
        "last_print": package.prints.order_by("-run").first(),
        "unfinished": package.status in UNFINISHED,
        "printed": printed,
        "print_progress": print_progress,
        "label_print_progress": print_progress if latest and latest[1] == Printout.Kind.LABEL else None,
        "is_print_unanswered": is_print_unanswered,
        "needs_printing": needs_printing,
        "focus_next": not needs_printing if package.status == Status.READY else has_printed_ticket,
        "has_slip": package.has_slip,
        "file_form": file_form,
        "version": version,
        "poll_s": 1 if is_in_progress else 5 if may_change else None,
    }
    return render(request, "packages/detail.html", context)


def _own_address(package: Package) -> Address:
    """The warehouse's address as it is on the label, since the sender may have been edited since."""
    shipment = package.label.readable_shipment if package.label else None
    if shipment is None:
        return package.sender.address
    return shipment.recipient if package.is_return else shipment.sender
