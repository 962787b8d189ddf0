"""Parts of the package pages and forms."""

import uuid
from dataclasses import dataclass

from django import template
from django.utils.translation import gettext as _

from labels.models import Provider, Status
from packages_app.models import Package, Printout
from packages_app.packages.forms.initial import form_field_of
from packages_app.packages.forms.package import PackageForm

register = template.Library()


@register.filter
def is_offline(provider: Provider) -> bool:
    """A template cannot ask the adapter itself: it would call the class."""
    return provider.adapter.offline


@register.filter
def field_caption(path: str) -> str:
    """`recipient.postal_code` is the Postal code."""
    if path.startswith("customs.lines."):
        return _("Customs line %(number)s") % {"number": int(path.split(".")[2]) + 1}
    if path.startswith("customs"):
        return _("Customs")
    if path.startswith("sender."):
        return _("Sender")
    field = PackageForm.base_fields.get("reference" if path == "duplicate" else form_field_of(path))
    return str(field.label) if field else _("Items") if path == "items" else _("Row")


@register.simple_tag
def fresh_token() -> str:
    """Sent with a form, it tells a double click from a second press."""
    return uuid.uuid4().hex


@dataclass(frozen=True, slots=True)
class Consignment:
    boxes: list[Package]

    @property
    def unprinted(self) -> list[Package]:
        queued = Printout.objects.filter(package__in=self.boxes, kind=Printout.Kind.LABEL).queued()
        queued_ids = set(queued.values_list("package", flat=True))
        return [box for box in self.boxes if box.is_to_print and box.pk not in queued_ids]

    @property
    def is_pending(self) -> bool:
        return any(box.status == Status.PENDING for box in self.boxes)

    @property
    def next_paper(self) -> tuple[Package, str] | None:
        """The first label, customs form or ticket that one of the boxes still lacks."""
        printed = set(Printout.objects.filter(package__in=self.boxes).not_dropped().values_list("package", "kind"))
        unprinted = self.unprinted
        for box in self.boxes:
            if box in unprinted:
                return box, Printout.Kind.LABEL.value
            has_forms = box.status == Status.READY and box.label and box.label.has_forms
            kind = Printout.Kind.FORMS if has_forms else Printout.Kind.TICKET
            if (has_forms or box.status == Status.PENDING) and (box.pk, kind) not in printed:
                return box, kind.value
        return None


@register.filter
def consignment(package: Package) -> Consignment:
    """A package and the boxes that were registered with it."""
    return Consignment(list(package.boxes))
