"""Build an order's recipient from its cells, and report values that a spreadsheet damaged."""

import re

from django.utils.translation import gettext as _

from packages_app.imports.cells import SPREADSHEET_ERROR, spreadsheet_error_problem
from packages_app.imports.garbled import garbled_problem
from packages_app.imports.mapped_rows import LOCATION_PARTS, Cells
from packages_app.imports.result import ImportedOrder
from packages_app.imports.shared_cells import split_locality, split_postcode_and_city, split_whole_address
from packages_app.imports.table import Table
from packages_app.imports.targets import ADDRESS_PARTS, BILLING_PREFIX, NAME_PARTS
from packages_app.imports.vocabulary import keyword_in
from packages_app.validation import country_code, country_for_state_and_postcode
from packages_app.validation.text import SHORTENED_NUMBER, folded, shortened_number_problem

BILLING_PARTS = {BILLING_PREFIX + part: part for part in ADDRESS_PARTS}
HOUSE_NUMBER = r"(?P<number>\d+(?:\.\d{3})?(?:-?[a-z])?|s/?n[º°]?)"
BRAZILIAN_STREET_PATTERNS = (
    re.compile(
        rf"(?P<street>[^,]+?)(?: ?, ?| (?=n[º°.]))(?:n[º°o]?\.? ?)?{HOUSE_NUMBER}(?:(?:,| )[ ,-]*(?P<rest>.*))?", re.I
    ),
    # With no comma, "Rua 25" and "Estrada Velha Km 5" end in a number that is not the house's.
    re.compile(
        rf"(?P<street>[^\d ,]+ [^\d,]*[^\d ,]{{3}})(?<!quadra)(?<!lote)(?<!bloco) {HOUSE_NUMBER}(?P<rest>)", re.I
    ),
)
MASKED = re.compile(r"\*{3}|\b\w\*\*")
STARRED_PARTS = ("company", "street2")  # Here stars are a hotel's, or stress a request.
DATE = re.compile(r"\d{4}-\d\d-\d\d")


def recipient_of(cells: Cells) -> dict[str, str]:
    """The delivery address if the row has one, and otherwise the billing address. The two are never mixed."""
    delivery = _normalize({part: cell for part, cell in cells.items() if part in ADDRESS_PARTS})
    billing = _normalize({BILLING_PARTS[target]: cell for target, cell in cells.items() if target in BILLING_PARTS})
    if not billing:
        return delivery
    if delivery.keys().isdisjoint(LOCATION_PARTS):
        return billing | {part: delivery[part] for part in ("name", "company", "phone", "email") if part in delivery}
    from_billing = ["phone", "email"]
    if "name" not in delivery and "company" not in delivery:
        from_billing += ["name", "company", "tax_id"]
    elif "name" not in delivery and billing.keys().isdisjoint(LOCATION_PARTS):
        from_billing.append("name")  # The customer has no other address, so is the person at this company.
    elif delivery.get("name", "").casefold() == billing.get("name", "").casefold():
        from_billing.append("tax_id")
    if delivery.get("postal_code") == billing.get("postal_code", ""):
        from_billing += ["state", "country"]
    return {part: billing[part] for part in from_billing if part in billing} | delivery


def _normalize(parts: dict[str, str]) -> dict[str, str]:
    """Join the parts that span several columns, and split those that share one."""
    if "first_name" in parts or "last_name" in parts:
        parts["name"] = _full_name(*(parts.pop(part, "") for part in NAME_PARTS))
    parts.pop("middle_name", None)
    if (code := parts.pop("phone_prefix", "")) and "phone" in parts and not parts["phone"].startswith(("+", "(")):
        parts["phone"] = f"{code} {parts['phone']}"
    if whole := parts.pop("whole_address", ""):
        parts = _with_whole_address(parts, whole.removeprefix(parts.get("name", "") + ", "))
    if "street3" in parts:
        parts["street2"] = ", ".join(filter(None, [parts.get("street2"), parts.pop("street3")]))
    if "street1" not in parts and "street2" in parts:
        parts["street1"] = parts.pop("street2")
    if "street1" in parts and parts["street1"].count(",") > 1:
        parts["street1"] = _without_locality(parts)
    for target, names in (("city_state_postcode", ("city", "state")), ("state_city_postcode", ("state", "city"))):
        if target in parts:
            parts = split_locality(parts.pop(target), names) | parts
    if postcode_city := parts.pop("postcode_city", ""):
        parts = split_postcode_and_city(postcode_city) | parts
    if attention := parts.pop("attention", ""):
        _add_attention(parts, attention)
    return parts


def _with_whole_address(parts: dict[str, str], whole: str) -> dict[str, str]:
    """If the postcode's own column disagrees, what was taken for one may be a house number."""
    split = split_whole_address(whole)
    postcodes = {folded(each["postal_code"]).lstrip("0") for each in (split, parts) if "postal_code" in each}
    return (split if len(postcodes) < 2 else {"street1": whole}) | parts


def _add_attention(parts: dict[str, str], attention: str) -> None:
    """Beside an attention line, the name is that of a business."""
    name = parts.get("name", "")
    if folded(name) in ("", folded(attention), folded(parts.get("company", ""))):
        parts["name"] = attention
    elif "company" in parts:
        parts["street2"] = ", ".join(filter(None, [parts.get("street2"), f"c/o {attention}"]))
    else:
        parts["name"], parts["company"] = attention, name


def _full_name(name: str, first: str, middle: str, last: str) -> str:
    # Beside "Prénom", "Nom" is the last name; beside "Sobrenome", "Nome" is the first.
    if name and ((first and last) or f" {first or last} ".casefold() in f" {name} ".casefold()):
        return name
    if " " in first and first == last:
        return first
    return " ".join(filter(None, [first, middle, name, last] if first else [name, middle, last]))


def _without_locality(parts: dict[str, str]) -> str:
    """Some shops end the street with the city, state and postcode, which have their own columns too."""
    locality = {folded(parts.get(part, "")) for part in ("district", "city", "state", "postal_code", "country")}
    pieces = parts["street1"].split(",")
    kept = len(pieces)
    while kept > 1 and folded(pieces[kept - 1]) in locality:
        kept -= 1
    return ",".join(pieces[:kept]) if len(pieces) - kept > 1 else parts["street1"]


def country_from_headers(table: Table, mapping: dict[int, str]) -> str:
    """Only Brazil calls its postcode a CEP."""
    headers = (header for c, header in enumerate(table.headers) if mapping.get(c, "").endswith("postal_code"))
    return "BR" if any(re.search(r"(?<![a-z])cep|cep$", header.casefold()) for header in headers) else ""


def complete_recipient(order: ImportedOrder, fallback_country: str) -> None:
    parts = order.recipient
    if "country" not in parts:
        implied = (
            country_for_state_and_postcode(parts["state"], parts.get("postal_code", "")) if "state" in parts else None
        )
        parts["country"] = implied or fallback_country
        order.has_assumed_country = True
    if "number" not in parts and "street1" in parts and country_code(parts["country"]) == "BR":
        split_brazilian_street(parts)
    for part, cell in parts.items():
        if cell[:1] == "#" and SPREADSHEET_ERROR.fullmatch(cell):
            problem = spreadsheet_error_problem(cell)
        elif "**" in cell and part not in STARRED_PARTS and MASKED.search(cell):
            problem = _("The shop has hidden a part of this. Export the order again, or enter it in full.")
        elif part in ("street1", "city") and (keyword_in(cell) == "stand_in" or not folded(cell)):
            problem = _("“%(value)s” is not understood as “%(field)s”.") % {"value": cell, "field": ADDRESS_PARTS[part]}
        elif garbled := garbled_problem(cell):
            problem = garbled
        elif part in ("number", "street2") and DATE.match(cell):
            problem = _("A spreadsheet turned this into the date %(value)s. Enter it again.") % {"value": cell}
        elif part in ("phone", "postal_code", "tax_id") and SHORTENED_NUMBER.fullmatch(cell):
            problem = shortened_number_problem(cell)
        else:
            continue
        order.add_problem(f"recipient.{part}", problem, cell)


def split_brazilian_street(parts: dict[str, str]) -> None:
    for pattern in BRAZILIAN_STREET_PATTERNS:
        if match := pattern.fullmatch(parts["street1"]):
            parts["street1"], parts["number"] = match["street"], match["number"]
            if match["rest"]:
                parts["street2"] = ", ".join(filter(None, [match["rest"], parts.get("street2")]))
            return
