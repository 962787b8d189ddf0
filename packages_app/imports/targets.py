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
    "middle_name": _("Middle name"),
    "last_name": _("Last name"),
    "attention": _("For the attention of"),
    "company": _("Company"),
    "street1": _("Street"),
    "number": _("House number"),
    "street2": _("Address line 2"),
    "street3": _("Address line 3"),
    "district": _("District"),
    "city": _("City"),
    "state": _("State"),
    "postal_code": _("Postal code"),
    "postcode_city": _("Postal code and city"),
    "city_state_postcode": _("City, state and postal code"),
    "state_city_postcode": _("State, city and postal code"),
    "whole_address": _("Whole address"),
    "country": _("Country"),
    "phone": _("Phone"),
    "phone_prefix": _("Phone area code"),
    "email": _("Email"),
    "tax_id": _("Tax number"),
}

TARGETS: "dict[str, StrOrPromise]" = {
    "reference": _("Order number or reference"),
    "source_id": _("Shop's own order id"),
    **ADDRESS_PARTS,
    "weight": _("Package weight"),
    "weight_ounces": _("Ounces, added to pounds"),
    "weight_unit": _("Unit of the package weight"),
    "length": _("Length"),
    "width": _("Width"),
    "height": _("Height"),
    "dimensions": _("Length × width × height"),
    "length_unit": _("Unit of the sizes"),
    "box_count": _("Number of boxes"),
    "service": _("Service to buy"),
    "shipping_method": _("Shop's shipping method"),
    "signature": _("Signature on delivery"),
    "insurance": _("Insured value"),
    "packaging": _("Packaging"),
    "ship_date": _("Planned ship date"),
    "duties_paid_by": _("Duties paid by"),
    "sku": _("Item SKU"),
    "description": _("Item description"),
    "options": _("Item options"),
    "line_id": _("Shop's id for the item line"),
    "quantity": _("Item quantity"),
    "value": _("Value of one item"),
    "line_value": _("Value of the whole quantity"),
    "currency": _("Currency"),
    "item_weight": _("Weight of one item"),
    "item_weight_ounces": _("Ounces of one item, added to pounds"),
    "line_weight": _("Weight of the whole quantity"),
    "item_weight_unit": _("Unit of the item weight"),
    "hs_code": _("HS code"),
    "origin_country": _("Country of origin"),
    "order_value": _("Order total"),
    "note": _("Buyer's note"),
    "gift_message": _("Gift message"),
    "tags": _("Tags"),
    "ordered_at": _("Date ordered"),
    "ship_by": _("Ship-by date"),
    "invoice_key": _("Invoice key (NF-e)"),
    "status": _("Order status"),
    "payment_status": _("Payment status"),
    "transaction_status": _("Status in a list of payments"),
    "risk": _("Fraud risk"),
    "hold": _("On hold"),
    "paid_on": _("Date paid"),
    "shipped_on": _("Date shipped"),
    "tracking_number": _("Tracking number"),
    "cancelled_on": _("Date cancelled"),
    "item_status": _("Item status"),
    "requires_shipping": _("Item needs shipping"),
    **{
        BILLING_PREFIX + part: format_lazy(_("Billing: {part}"), part=caption)
        for part, caption in ADDRESS_PARTS.items()
    },
}

ADDRESS_TARGETS = frozenset(prefix + part for prefix in ("", BILLING_PREFIX) for part in ADDRESS_PARTS)
NAME_PARTS = ("name", "first_name", "middle_name", "last_name")
CITY_PARTS = ("city", "postcode_city", "city_state_postcode", "state_city_postcode", "whole_address")
ITEM_COLUMNS = frozenset(
    {"sku", "description", "options", "line_id", "quantity", "value", "line_value", "currency", "hs_code"}
    | {"origin_country", "item_weight", "line_weight", "item_weight_unit", "item_status", "requires_shipping"}
)
REQUIRED_TARGETS = {
    "name": ("name", "first_name", "last_name", "attention", "company"),
    "street1": ("street1", "whole_address"),
    "city": CITY_PARTS,
    # Some countries have no postcodes, so where the file names countries each order is judged by its own.
    "postal_code": ("postal_code", *CITY_PARTS[1:], "country"),
}


def missing_parts(mapping: dict[int, str]) -> list[str]:
    """The required parts of the address that no column is mapped to."""
    mapped = {target.removeprefix(BILLING_PREFIX) for target in mapping.values()}
    return [part for part, targets in REQUIRED_TARGETS.items() if mapped.isdisjoint(targets)]


def missing_targets(mapping: dict[int, str]) -> list[str]:
    """The captions of the missing parts."""
    return [str(TARGETS[part]) for part in missing_parts(mapping)]
