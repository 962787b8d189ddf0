"""Common rules that fill in the editor. Each still has to be checked and saved."""

from decimal import Decimal

from django.utils.translation import gettext as _

from labels.models import Provider
from labels.pricing.services import known_services
from labels.shipment import FASTEST
from labels.units import format_weight, uses_pounds
from packages_app.models import BoxPreset, Rule
from packages_app.models.rule import Conditions
from packages_app.validation import parse_weight
from packages_app.validation.text import folded

MAILER_WORDS = ("mailer", "envelope", "poly")


def starters() -> dict[str, Rule]:
    """Unsaved rules, by their key in the URL. Those who weigh in pounds are taken to ship from the US."""
    light_g = parse_weight("1 lb" if uses_pounds() else "500 g")
    boxes = (box for box in BoxPreset.objects.all() if any(word in folded(box.name) for word in MAILER_WORDS))
    return {
        "light": Rule(
            name=_("Under %(weight)s: mailer") % {"weight": format_weight(light_g)},
            conditions=Conditions(weight_under_g=light_g),
            box=next(boxes, None),
        ),
        "po-box": Rule(
            name=_("PO box: USPS") if uses_pounds() else _("PO box: postal service"),
            conditions=Conditions(po_box=True),
            service=_usps_service() if uses_pounds() else "",
        ),
        "valuable": Rule(name=_("Over 200: hold"), conditions=Conditions(value_over=Decimal(200)), holds=True),
        "express": Rule(
            name=_("Express: fastest"), conditions=Conditions(shipping_methods=("express",)), service=FASTEST
        ),
    }


def _usps_service() -> str:
    """Only the ground service is suggested, since the others cost more."""
    provider = Provider.objects.in_use().first()
    services = known_services(provider) if provider else []
    return next((name for name in services if "usps" in folded(name) and "ground" in folded(name)), "")
