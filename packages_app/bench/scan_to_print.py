"""What a scan prints, and what the operator is told."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels.models import PrintJob, Status
from packages_app.bench import printouts
from packages_app.bench.options import PrintOptions
from packages_app.models import Package, Printout
from packages_app.models.printout import printer_error
from packages_app.packages.scanning import is_its_label
from packages_app.packages.status import explain_status

TONES = {"good": "success", "wait": "warning", "bad": "error", "next": "prompt"}


@dataclass(frozen=True, slots=True)
class ScanResult:
    sound: str
    title: str
    text: str = ""
    boxes: list[Package] = field(default_factory=list)
    printed: list[Package] = field(default_factory=list)
    to_tap: list[Package] = field(default_factory=list)  # Their labels print when the operator taps.

    @property
    def tone(self) -> str:
        return TONES[self.sound]

    @property
    def reprintable(self) -> list[Package]:
        ready = [box for box in self.boxes if box.status == Status.READY and not box.warning]
        if any(box.warning for box in self.boxes):  # The scan did not try the order's other boxes.
            return [box for box in ready if not box.is_to_print]
        return [] if self.printed or self.to_tap else ready


def print_scanned(
    code: str, found: list[Package], options: PrintOptions, *, again: bool = False, needs_tap: bool = False
) -> ScanResult:
    """Print each label that is ready and not yet printed. With `needs_tap`, only offer to, and record nothing."""
    if not found:
        message = _("No box ticket, order or tracking number is “%(code)s”.")
        return ScanResult("bad", _("Not found"), message % {"code": code})
    if stopped := next((each for each in found if each.warning), None):
        advice = _("Put the box aside. Open the package to void it or ship it anyway.")
        return ScanResult("bad", _("Stopped"), f"{stopped.get_warning_display()}. {advice}", boxes=found)
    ids = [each.pk for each in found]
    if seen := _confirm_scanned_label(code, found, options.actor):
        return seen
    if needs_tap:
        with transaction.atomic():
            to_tap = printouts.printable(Printout.Kind.LABEL, ids, options, only_new=not again)
        if to_tap:
            text = _("This browser cannot print by itself. Nothing is printed until you tap.")
            return ScanResult("wait", _("Tap to print"), text, boxes=found, to_tap=to_tap)
    printed = [] if needs_tap else printouts.print_papers(Printout.Kind.LABEL, ids, options, only_new=not again)
    if again:  # The second request of a double click prints nothing, but gets the same answer.
        printed = printed or [each for each in found if each.status == Status.READY and options.bench.printer]
    boxes = list(Package.objects.with_label().filter(pk__in=ids).order_by("pk"))
    unready = [box for box in boxes if box.status != Status.READY]
    if printed:
        return ScanResult(*_printing(printed, boxes, unready, options), boxes=boxes, printed=printed)
    return ScanResult(*(_not_ready(unready[0]) if unready else _already_printed(boxes[-1])), boxes=boxes)


def confirm_own_prints(actor: str) -> ScanResult | None:
    """The scanner's Yes to the question whether the labels printed. None if nothing was asked."""
    return _confirmed(printouts.answer(Printout.objects.filter(asked_of=actor), actor, did_print=True))


def _confirm_scanned_label(code: str, found: list[Package], actor: str) -> ScanResult | None:
    """A label whose own barcode is scanned has come out."""
    if not (ids := [each.pk for each in found if each.status == Status.READY and is_its_label(code, each)]):
        return None
    return _confirmed(printouts.answer(Printout.objects.filter(package__in=ids), actor, did_print=True))


def _confirmed(count: int) -> ScanResult | None:
    title = ngettext("%(count)s label marked as printed", "%(count)s labels marked as printed", count)
    return ScanResult("good", title % {"count": count}) if count else None


def _printing(
    printed: list[Package], boxes: list[Package], unready: list[Package], options: PrintOptions
) -> tuple[str, str, str]:
    numbers = {"count": len(printed), "all": len(boxes)}
    title = ngettext("Printing %(count)s label", "Printing %(count)s labels", len(printed)) % numbers
    if options.bench.printer and printer_error(options.bench.printer):
        return _waiting()
    if unready:
        return "wait", _("Printing %(count)s of %(all)s labels") % numbers, _("Scan again later for the rest.")
    if any(box.label and box.label.has_forms and box.label.declares_contents for box in boxes):
        return "wait", title, _("It needs its content declaration too. Open the package to print it.")
    if any(box.label and box.label.has_forms for box in boxes):
        return "wait", title, _("It needs its customs forms too. Open the package to print them.")
    return "good", title, ""


def _waiting() -> tuple[str, str, str]:
    return "wait", _("Waiting for the printer"), _("Its label is in the queue, and prints when the printer is back.")


def _not_ready(box: Package) -> tuple[str, str, str]:
    if box.status == Status.PENDING:
        return "wait", _("No label yet"), f"{explain_status(box).text} {_('Put the box aside and scan it later.')}"
    if box.status == Status.NEEDS_ATTENTION:
        return "bad", _("Needs attention"), explain_status(box).text
    return "bad", box.get_status_display(), _("Do not ship this box. Take off any label that it has.")


def _already_printed(box: Package) -> tuple[str, str, str]:
    if box.shipped_at:
        return "bad", _("Already shipped"), _("It left on %(when)s.") % {"when": _format_time(box.shipped_at)}
    if box.loaded_at:
        return "bad", _("Already loaded"), _("It is on “%(name)s”.") % {"name": box.loaded.handover.name}
    queued = box.printouts.filter(kind=Printout.Kind.LABEL).queued().select_related("job__printer").last()
    job = queued and queued.job
    if queued and (not job or job.state == PrintJob.State.UNSURE):
        return "wait", _("May not have printed"), _("Look at the printer. If the label is not there, print it again.")
    if job:
        if printer_error(job.printer):
            return _waiting()
        return "wait", _("Already on its way"), _("Its label is being sent to %(printer)s.") % {"printer": job.printer}
    box.refresh_from_db(fields=["printed_at"])  # Its job may have been sent a moment ago.
    return "bad", _("Already printed"), _("First printed on %(when)s.") % {"when": _format_time(box.printed_at)}


def _format_time(at: datetime | None) -> str:
    return date_format(timezone.localtime(at), _("M j, H:i"))
