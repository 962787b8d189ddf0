"""Load a scanned box onto a handover, or say why it must stay off."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from labels.models import Status
from packages_app.handovers import loading
from packages_app.models import Handover, Package
from packages_app.packages import scanning

SOUNDS = {"success": "good", "warning": "wait", "error": "bad"}


@dataclass(frozen=True, slots=True)
class LoadResult:
    title: str
    advice: str = ""
    package: Package | None = None
    tone: str = "error"

    @property
    def sound(self) -> str:
        return SOUNDS[self.tone]


def scan(handover: Handover, code: str, actor: str) -> LoadResult:
    """Load the box, or say why not."""
    boxes = scanning.find(code)
    if not boxes:
        return LoadResult(_("Unknown code"), _("No package has the code “%(code)s”.") % {"code": code})
    if len(boxes) > 1 and any(each.status == Status.READY for each in boxes):
        return LoadResult(
            _("Which box?"), _("Several boxes share this code. Scan the tracking barcode."), tone="warning"
        )
    package = boxes[-1]
    if refusal := _refusal(handover, package, code):
        return refusal
    if loading.load(handover, [package.pk], actor):
        return LoadResult(_("Loaded"), package=package, tone="success")
    package = Package.objects.with_label().get(pk=package.pk)  # Someone scanned or voided it at the same moment.
    return _refusal(handover, package, code) or LoadResult(_("Not loaded"), _("Scan it again."), package)


def load_by_id(handover: Handover, ids: Sequence[int], actor: str) -> dict[int, str]:
    """Load each box as if its label were scanned. Returns why each of the others is not on the handover."""

    def refusal(package: Package) -> LoadResult | None:
        return _refusal(handover, package, package.label.tracking_number if package.label else "")

    packages = Package.objects.with_label()
    ids = list(dict.fromkeys(ids))
    found = packages.in_bulk(ids)
    loading.load(handover, [pk for pk in ids if pk in found and not refusal(found[pk])], actor)
    found, reasons = packages.in_bulk(ids), {}
    for pk in ids:
        if (package := found.get(pk)) is None:
            reasons[pk] = _("There is no such package.")
        elif not (package.loaded_at and package.loaded.handover_id == handover.pk):
            result = refusal(package) or LoadResult(_("Not loaded"), _("Scan it again."))
            reasons[pk] = f"{result.title}. {result.advice}"
    return reasons


def take_off(handover: Handover, package: Package) -> LoadResult:
    loading.unload(handover, [package.pk])
    return LoadResult(_("Taken off"), _("Make sure that the box is off the truck."), package, "warning")


def _refusal(handover: Handover, package: Package, code: str) -> LoadResult | None:
    label = package.label
    if package.status in (Status.VOIDED, Status.CANCELLED):
        return LoadResult(package.get_status_display(), _("It has no valid label. Keep it off the truck."), package)
    if label is None or package.status != Status.READY:
        return LoadResult(_("Not ready"), _("It has no label yet. Keep it off the truck."), package)
    if package.warning and not package.shipped_at:
        return LoadResult(_("Stopped"), f"{package.get_warning_display()}. {_('Keep it off the truck.')}", package)
    if package.loaded_at:
        return _loaded_before(handover, package)
    if package.is_return:
        return LoadResult(_("Return label"), _("It goes inside the box. Scan the label on the outside."), package)
    if handover.carrier and label.carrier.casefold() != handover.carrier.casefold():
        advice = _("This truck takes only %(carrier)s.") % {"carrier": handover.carrier}
        return LoadResult(_("Wrong carrier"), advice, package)
    # A scan of the label itself shows that it is on the box, even if another program printed it.
    if not package.printed_at and not scanning.is_its_label(code, package):
        if package.printouts.unanswered().exists():
            return LoadResult(_("May not have printed"), _("Scan the label on the box."), package, "warning")
        return LoadResult(_("Not printed"), _("Print its label and put it on the box first."), package)
    return None


def _loaded_before(handover: Handover, package: Package) -> LoadResult:
    other = package.loaded.handover
    at = timezone.localtime(other.closed_at or package.loaded_at)
    facts = {"name": other.name, "when": formats.date_format(at, _("M j, H:i")), "who": package.loaded.loaded_by}
    if other.closed_at:
        return LoadResult(_("Already shipped"), _("It left with “%(name)s” on %(when)s.") % facts, package)
    if other != handover:
        return LoadResult(_("On another handover"), _("It is on “%(name)s”. Take it off there first.") % facts, package)
    advice = _("%(who)s loaded it on %(when)s. If this is a second box, both have the same label.") % facts
    return LoadResult(_("Already scanned"), advice, package, "warning")
