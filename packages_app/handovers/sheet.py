"""The list that the driver signs, followed by the carriers' manifests that are ready."""

from collections.abc import Iterator
from datetime import datetime

from django.utils.translation import gettext as _

from labels.documents import HandoverRow, handover_pdf, joined_pdf
from labels.models import Status
from labels.shipment import Address
from packages_app.handovers import manifests
from packages_app.models import Handover, Package

LETTER_COUNTRIES = {"US", "CA", "MX", "CL", "CO", "PH"}


def sheet_pdf(handover: Handover, closed_at: datetime) -> bytes:
    sender = handover.boxes.values_list("package__sender__address_fields", flat=True).first() or {}
    paper = "letter" if sender.get("country") in LETTER_COUNTRIES else "a4"
    sheet = handover_pdf(handover.name, closed_at, _rows(handover), paper)
    files = manifests.files_of(manifests.of(handover))
    return joined_pdf(_("Handover list"), [sheet, *files]) if files else sheet


def _rows(handover: Handover) -> Iterator[HandoverRow]:
    packages = Package.objects.filter(loaded__handover=handover).order_by("loaded__pk")
    columns = ("pk", "status", "reference", "label__tracking_number", "label__carrier", "recipient_fields", "weight_g")
    for pk, status, reference, number, carrier, recipient, weight_g in packages.values_list(*columns):
        # It left on the truck, so it stays on the list. VOIDED comes first, since long text is cut at the end.
        tracking = number if status == Status.READY else _("VOIDED %(number)s") % {"number": number}
        yield HandoverRow(pk, reference, tracking, carrier, Address(**recipient), weight_g or 0)
