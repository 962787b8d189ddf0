"""The targets: the fields that a column can be mapped to, with their captions."""

from typing import TYPE_CHECKING

from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

BILLING_PREFIX = "billing_"

ADDRESS_PARTS: "dict[str, StrOrPromise]" = {
    "name": _("Name"),
    "first_name": _("First name"),
    "last_name": _("Last name"),
    "company": _("Company"),
    "street1": _("Street"),
    "number": _("House number"),
    "street2": _("Address line 2"),
    "street3": _("Address line 3"),
    "district": _("District"),
    "city": _("City"),
    "state": _("State"),
    "postal_code": _("Postcode"),
    "postcode_city": _("Postcode and city"),
    "country": _("Country"),
    "phone": _("Phone"),
    "email": _("Email"),
    "tax_id": _("Tax number"),
}

TARGETS: "dict[str, StrOrPromise]" = {
    "reference": _("Order number or reference"),
    **ADDRESS_PARTS,
    "weight": _("Package weight"),
    "weight_ounces": _("Ounces, added to pounds"),
    "weight_unit": _("Unit of the package weight"),
    "length": _("Length"),
    "width": _("Width"),
    "height": _("Height"),
    "dimensions": _("Length × width × height"),
    "length_unit": _("Unit of the sizes"),
    "service": _("Service to buy"),
    "shipping_method": _("Shop's shipping method"),
    "sku": _("Item SKU"),
    "description": _("Item description"),
    "quantity": _("Item quantity"),
    "value": _("Value of one item"),
    "line_value": _("Value of the whole quantity"),
    "currency": _("Currency"),
    "item_weight": _("Weight of one item"),
    "item_weight_unit": _("Unit of the item weight"),
    "hs_code": _("HS code"),
    "origin_country": _("Country of origin"),
    "status": _("Order status"),
    "payment_status": _("Payment status"),
    "shipped_on": _("Date shipped"),
    "cancelled_on": _("Date cancelled"),
    "item_status": _("Item status"),
    "requires_shipping": _("Item needs shipping"),
    **{
        BILLING_PREFIX + part: format_lazy(_("Billing: {part}"), part=caption)
        for part, caption in ADDRESS_PARTS.items()
    },
}

REQUIRED_TARGETS = {
    "name": ("name", "first_name", "last_name", "company"),
    "street1": ("street1",),
    "city": ("city", "postcode_city"),
    "postal_code": ("postal_code", "postcode_city"),
}


def missing_targets(mapping: dict[int, str]) -> list[str]:
    """The captions of the required address fields that no column is mapped to."""
    mapped = {target.removeprefix(BILLING_PREFIX) for target in mapping.values()}
    return [str(TARGETS[name]) for name, targets in REQUIRED_TARGETS.items() if mapped.isdisjoint(targets)]
