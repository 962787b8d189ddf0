"""Weights, sizes, money and numbers as the reader writes them."""

from datetime import datetime

from django import template
from django.utils import formats, timezone

from labels import documents, units
from labels.shipment import Address, Shipment
from packages_app.models import Package
from packages_app.packages.measures import money

register = template.Library()
register.filter(money)


@register.filter
def weight(grams: int | None) -> str:
    return "\N{EN DASH}" if grams is None else units.format_weight(grams)


@register.filter
def size(box: Package | Shipment) -> str:
    return units.format_size((box.length_mm, box.width_mm, box.height_mm))


@register.filter
def grouped(number: int) -> str:
    return formats.number_format(number, use_l10n=True, force_grouping=True)


@register.filter
def seconds_until(moment: datetime) -> str:
    return f"{(moment - timezone.now()).total_seconds():.1f}"


@register.filter
def address_lines(address: Address) -> list[str]:
    return list(documents.address_lines(address))
