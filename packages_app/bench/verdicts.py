"""What a scan prints, and what the operator is told."""

from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels.models import PrintJob, Status
from packages_app.bench import jobs, printouts
from packages_app.bench.print_request import PrintOrder
from packages_app.models import Package, Printout
from packages_app.packages.status import why_not_ready

TONES = {"good": "success", "wait": "warning", "bad": "error"}


@dataclass(frozen=True, slots=True)
class Verdict:
    sound: str
    title: str
    text: str = ""
    boxes: list[Package] = field(default_factory=list)
    printed: list[Package] = field(default_factory=list)

    @property
    def tone(self) -> str:
        return TONES[self.sound]

    @property
    def reprintable(self) -> list[Package]:
        return [] if self.printed else [box for box in self.boxes if box.status == Status.READY and not box.is_to_print]


def print_scanned(code: str, found: list[Package], order: PrintOrder, *, again: bool = False) -> Verdict:
    """Print each label that is ready and not yet printed."""
    if not found:
        words = _("No box ticket, order or tracking number is “%(code)s”.")
        return Verdict("bad", _("Not found"), words % {"code": code})
    ids = [each.pk for each in found]
    printed = printouts.print_papers(Printout.Kind.LABEL, ids, order, only_new=not again)
    if again:  # The second half of a double click prints nothing, but is told the same.
        printed = printed or [each for each in found if each.status == Status.READY and order.bench.printer]
    boxes = list(Package.objects.with_label().filter(pk__in=ids).order_by("pk"))
    unready = [box for box in boxes if box.status != Status.READY]
    if printed:
        return Verdict(*_printing(printed, boxes, unready, order), boxes=boxes, printed=printed)
    return Verdict(*(_why_not(unready[0]) if unready else _already_printed(boxes[-1])), boxes=boxes)


def _printing(
    printed: list[Package], boxes: list[Package], unready: list[Package], order: PrintOrder
) -> tuple[str, str, str]:
    numbers = {"count": len(printed), "all": len(boxes)}
    title = ngettext("Printing %(count)s label", "Printing %(count)s labels", len(printed)) % numbers
    if order.bench.printer and jobs.hold_up(order.bench.printer):
        return _waiting()
    if unready:
        return "wait", _("Printing %(count)s of %(all)s labels") % numbers, _("Scan again later for the rest.")
    if any(box.label and box.label.has_forms for box in boxes):
        return "wait", title, _("It needs its customs forms too. Open the package to print them.")
    return "good", title, ""


def _waiting() -> tuple[str, str, str]:
    return "wait", _("Waiting for the printer"), _("Its label is in the queue, and prints when the printer is back.")


def _why_not(box: Package) -> tuple[str, str, str]:
    if box.status == Status.PENDING:
        return "wait", _("No label yet"), f"{why_not_ready(box).text} {_('Put the box aside and scan it later.')}"
    if box.status == Status.NEEDS_ATTENTION:
        return "bad", _("Needs attention"), why_not_ready(box).text
    return "bad", box.get_status_display(), _("Do not ship this box. Take off any label that it has.")


def _already_printed(box: Package) -> tuple[str, str, str]:
    if box.shipped_at:
        return "bad", _("Already shipped"), _("It left on %(when)s.") % {"when": _when(box.shipped_at)}
    if box.loaded_at:
        return "bad", _("Already loaded"), _("It is on “%(name)s”.") % {"name": box.loaded.handover.name}
    queued = PrintJob.objects.filter(printouts__package=box, state=PrintJob.State.WAITING).first()
    if queued and jobs.hold_up(queued.printer):
        return _waiting()
    latest = box.printouts.filter(kind=Printout.Kind.LABEL).standing().order_by("-pk")
    if latest.values_list("job__state", flat=True).first() == PrintJob.State.UNSURE:
        return "wait", _("May not have printed"), _("Look at the printer. If the label is not there, print it again.")
    return "bad", _("Already printed"), _("First printed on %(when)s.") % {"when": _when(box.printed_at)}


def _when(at: datetime | None) -> str:
    return date_format(timezone.localtime(at), "j M, H:i")
