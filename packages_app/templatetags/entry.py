from dataclasses import dataclass

from django import template

from labels.models import Status
from packages_app.models import Package, Printout

register = template.Library()


@dataclass(frozen=True, slots=True)
class Fates:
    boxes: list[Package]

    @property
    def unprinted(self) -> list[Package]:
        return [box for box in self.boxes if box.is_to_print]

    @property
    def is_pending(self) -> bool:
        return any(box.status == Status.PENDING for box in self.boxes)

    @property
    def next_paper(self) -> tuple[Package, str] | None:
        """The first label, customs form or ticket that one of the boxes still lacks."""
        printed = set(Printout.objects.filter(package__in=self.boxes).not_dropped().values_list("package", "kind"))
        for box in self.boxes:
            if box.is_to_print:
                return box, Printout.Kind.LABEL.value
            has_forms = box.status == Status.READY and box.label and box.label.has_forms
            kind = Printout.Kind.FORMS if has_forms else Printout.Kind.TICKET
            if (has_forms or box.status == Status.PENDING) and (box.pk, kind) not in printed:
                return box, kind.value
        return None


@register.filter
def fates(package: Package) -> Fates:
    """Of a package and the boxes that were registered with it."""
    return Fates(list(package.boxes))
