"""Load a scanned box onto a handover, or say why it must stay off."""

from dataclasses import dataclass

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from labels.models import Status
from packages_app.handovers import loading
from packages_app.models import Handover, Package
from packages_app.packages import scanning
from packages_app.validation.text import folded

SOUNDS = {"success": "good", "warning": "wait", "error": "bad"}


@dataclass(frozen=True, slots=True)
class ScanResult:
    title: str
    advice: str = ""
    package: Package | None = None
    tone: str = "error"

    @property
    def sound(self) -> str:
        return SOUNDS[self.tone]


def scan(handover: Handover, code: str, actor: str) -> ScanResult:
    """Load the box, or say why not."""
    boxes = scanning.find(code)
    if not boxes:
        return ScanResult(_("Unknown code"), _("No package has the code “%(code)s”.") % {"code": code})
    if len(boxes) > 1 and any(each.status == Status.READY for each in boxes):
        return ScanResult(
            _("Which box?"), _("Several boxes share this code. Scan the tracking barcode."), tone="warning"
        )
    package = boxes[-1]
    if refusal := _refusal(handover, package, code):
        return refusal
    if loading.load(handover, [package.pk], actor):
        return ScanResult(_("Loaded"), package=package, tone="success")
    package = Package.objects.with_label().get(pk=package.pk)  # Someone scanned or voided it at the same moment.
    return _refusal(handover, package, code) or ScanResult(_("Not loaded"), _("Scan it again."), package)


def take_off(handover: Handover, package: Package) -> ScanResult:
    loading.unload(handover, [package.pk])
    return ScanResult(_("Taken off"), _("Make sure that the box is off the truck."), package, "warning")


def _refusal(handover: Handover, package: Package, code: str) -> ScanResult | None:
    label = package.label
    if package.status in (Status.VOIDED, Status.CANCELLED):
        return ScanResult(package.get_status_display(), _("It has no valid label. Keep it off the truck."), package)
    if label is None or package.status != Status.READY:
        return ScanResult(_("Not ready"), _("It has no label yet. Keep it off the truck."), package)
    if package.loaded_at:
        return _loaded_before(handover, package)
    if package.is_return:
        return ScanResult(_("Return label"), _("It goes inside the box. Scan the label on the outside."), package)
    if handover.carrier and label.carrier.casefold() != handover.carrier.casefold():
        advice = _("This truck takes only %(carrier)s.") % {"carrier": handover.carrier}
        return ScanResult(_("Wrong carrier"), advice, package)
    # A scan of the label itself shows that it is on the box, even if another program printed it.
    if not package.printed_at and folded(label.tracking_number) not in folded(code):
        return ScanResult(_("Not printed"), _("Print its label and put it on the box first."), package)
    return None


def _loaded_before(handover: Handover, package: Package) -> ScanResult:
    other = package.loaded.handover
    at = timezone.localtime(other.closed_at or package.loaded_at)
    facts = {"name": other.name, "when": formats.date_format(at, "j M, H:i"), "who": package.loaded.loaded_by}
    if other.closed_at:
        return ScanResult(_("Already shipped"), _("It left with “%(name)s” on %(when)s.") % facts, package)
    if other != handover:
        return ScanResult(_("On another handover"), _("It is on “%(name)s”. Take it off there first.") % facts, package)
    advice = _("%(who)s loaded it on %(when)s. If this is a second box, both have the same label.") % facts
    return ScanResult(_("Already scanned"), advice, package, "warning")
