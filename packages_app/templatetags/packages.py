import uuid
from datetime import datetime
from decimal import Decimal
from itertools import accumulate

from django import template
from django.utils import formats, timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels import documents
from labels.models import Provider, Status
from labels.shipment import Address
from packages_app.models import Package
from packages_app.packages.autofill.units import size_text, weight_text
from packages_app.packages.forms.initial import form_field_of
from packages_app.packages.forms.package import PackageForm
from packages_app.reports.views.unused import unused_labels

register = template.Library()


@register.filter
def weight(grams: int | None, unit: str = "") -> str:
    """In pounds and ounces for those who weigh in them, where that is exact."""
    if grams is None:
        return "\N{EN DASH}"
    if unit in ("lb", "oz") and (text := weight_text(grams, unit)).endswith(("lb", "oz")):
        return text
    return f"{grams} g" if grams < 1000 else f"{formats.number_format(Decimal(grams) / 1000)} kg"


@register.filter
def centimetres(millimetres: int) -> str:
    return formats.number_format(Decimal(millimetres) / 10)


@register.filter
def size(package: Package, unit: str = "") -> str:
    sides = [side or 0 for side in (package.length_mm, package.width_mm, package.height_mm)]
    inches = [size_text(side, "in") for side in sides]
    if unit == "in" and not any(text.endswith("mm") for text in inches):
        return " × ".join(formats.number_format(Decimal(text)) for text in inches) + " in"
    return " × ".join(map(centimetres, sides)) + " cm"


@register.filter
def address_lines(address: Address) -> list[str]:
    return list(documents.address_lines(address))


@register.filter
def is_offline(provider: Provider) -> bool:
    """A template cannot ask the adapter itself: it would call the class."""
    return provider.adapter.offline


@register.filter
def field_caption(path: str) -> str:
    """`recipient.postal_code` is the Postcode."""
    if path.startswith("customs.lines."):
        return _("Customs line %(number)s") % {"number": int(path.split(".")[2]) + 1}
    if path.startswith("customs"):
        return _("Customs")
    if path.startswith("sender."):
        return _("Sender")
    field = PackageForm.base_fields.get("reference" if path == "duplicate" else form_field_of(path))
    return str(field.label) if field else _("Items") if path == "items" else _("Row")


@register.filter
def money(amount: Decimal, currency: str) -> str:
    return f"{formats.number_format(amount, 2, force_grouping=True)}\N{NO-BREAK SPACE}{currency}"


@register.simple_tag
def count_unused() -> int:
    return unused_labels().count()


@register.filter
def grouped(number: int) -> str:
    return formats.number_format(number, use_l10n=True, force_grouping=True)


@register.filter
def time_left(seconds: float) -> str:
    """Rounded, so that it does not flicker."""
    if seconds < 5:
        return _("A few seconds left")
    if seconds < 90:
        return _("About %(count)s seconds left") % {"count": 5 * round(seconds / 5)}
    minutes = round(seconds / 60)
    return ngettext("About %(count)s minute left", "About %(count)s minutes left", minutes) % {"count": minutes}


@register.filter
def stretches(counts: dict[str, int]) -> list[tuple[str, int, int]]:
    """A progress bar's status, start and width, in packages."""
    statuses = (Status.READY, Status.NEEDS_ATTENTION, Status.CANCELLED, Status.VOIDED, Status.PENDING)
    widths = [counts[status] for status in statuses]
    return list(zip(statuses, accumulate(widths, initial=0), widths, strict=False))


@register.simple_tag
def fresh_token() -> str:
    """Sent with a form, it tells a double click from a second press."""
    return uuid.uuid4().hex


@register.filter
def seconds_until(moment: datetime) -> str:
    return f"{(moment - timezone.now()).total_seconds():.1f}"
