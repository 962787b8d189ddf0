"""Weights, sizes, money and numbers as the reader writes them."""

from datetime import datetime

from django import template
from django.utils import formats, timezone

from labels import documents
from labels.shipment import Address
from packages_app.models import Package
from packages_app.packages.autofill.units import size_text
from packages_app.packages.measures import centimetres, money, weight

register = template.Library()
register.filter(weight)
register.filter(centimetres)
register.filter(money)


@register.filter
def size(package: Package, unit: str = "") -> str:
    sides = [side or 0 for side in (package.length_mm, package.width_mm, package.height_mm)]
    inches = [size_text(side, "in") for side in sides]
    if unit == "in" and not any(text.endswith("mm") for text in inches):
        return " × ".join(inches) + " in"
    return " × ".join(map(centimetres, sides)) + " cm"


@register.filter
def grouped(number: int) -> str:
    return formats.number_format(number, use_l10n=True, force_grouping=True)


@register.filter
def seconds_until(moment: datetime) -> str:
    return f"{(moment - timezone.now()).total_seconds():.1f}"


@register.filter
def address_lines(address: Address) -> list[str]:
    return list(documents.address_lines(address))
