"""One package."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from labels.models import Status, Void
from labels.shipment import Address
from packages_app.common.views import load_package, version_of
from packages_app.models import AutoPrint, Package, Printout
from packages_app.packages.forms import LabelFileForm
from packages_app.packages.history import history_of
from packages_app.packages.status import WAITS_FOR_AN_ADMIN, explain_status
from packages_app.packages.tracking import last_known
from packages_app.validation.customs import CONTENTS

UNFINISHED = [Status.PENDING, Status.NEEDS_ATTENTION]


@require_safe
@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    return show(request, load_package(pk), LabelFileForm())


def show(request: HttpRequest, package: Package, file_form: LabelFileForm) -> HttpResponse:
    label, why = package.label, explain_status(package)
    void = label.voids.filter(spare=False).last() if label and label.status == Status.VOIDED else None
    next_try = why.next_attempt_at if why.next_attempt_at and why.next_attempt_at > timezone.now() else None
    history, tracking = history_of(package), last_known(label)
    printouts = package.printouts.order_by("-pk")
    printed = set(printouts.not_dropped().values_list("kind", flat=True))
    latest = printouts.exclude(kind=Printout.Kind.FORMS).values_list("pk", "kind").first()
    delivery = printouts.filter(pk=latest[0]).progress() if latest else None
    version = version_of(
        sorted(printed),
        printouts.count(),
        delivery,
        package.label_id,
        package.status,
        package.loaded_at,
        package.shipped_at,
        label and label.step,
        why.text,
        next_try,
        history,
        void and (void.state, void.last_error),
        tracking,
    )
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    # A label in doubt can still be settled by a late answer, and a void by the provider's.
    may_change = package.status in UNFINISHED or (void is not None and void.state == Void.State.WAITING)
    may_change |= tracking is not None and tracking.is_due and not tracking.error
    may_change |= AutoPrint.objects.filter(package=package, is_due=True).exists()
    is_ticketed = package.status == Status.PENDING and Printout.Kind.TICKET in printed
    recipient = package.recipient
    context = {
        "package": package,
        "label": label,
        "ours": _our_end(package),
        "why": why,
        "waits_for_admin": why.code in WAITS_FOR_AN_ADMIN,
        "void": void,
        "tracking": tracking,
        "contents": package.customs and CONTENTS.get(package.customs["contents"]),
        "next_try": next_try,
        "history": history,
        "contacts": filter(None, [recipient.phone, recipient.email, recipient.tax_id]),
        "last_print": package.prints.order_by("-run").first(),
        "unfinished": package.status in UNFINISHED,
        "printed": printed,
        "delivery": delivery,
        "label_delivery": delivery if latest and latest[1] == Printout.Kind.LABEL else None,
        "is_done": not package.is_to_print if package.status == Status.READY else is_ticketed,
        "has_slip": package.has_slip,
        "file_form": file_form,
        "version": version,
        "poll_s": 1
        if package.status == Status.PENDING or (delivery and delivery.waiting)
        else 5
        if may_change
        else None,
    }
    return render(request, "packages/detail.html", context)


def _our_end(package: Package) -> Address:
    """As it is on the label, since the sender may have moved."""
    if package.label is None:
        return package.sender.address
    shipment = package.label.shipment
    return shipment.recipient if package.is_return else shipment.sender
