"""Guess each column's target from its header, the other headers and its cells."""

from collections import defaultdict
from dataclasses import replace

from packages_app.imports.table import Table
from packages_app.imports.targets import ADDRESS_PARTS, BILLING_PREFIX, TARGETS
from packages_app.imports.vocabulary import HeaderMeaning, keyword_in, meaning_of, unit_in
from packages_app.validation.measures import WEIGHT_UNITS, is_length_unit, is_weight_unit, weight_unit_size

ITEM_TARGET_BY_CONCEPT = {
    "name": "description",
    "id": "sku",
    "reference": "sku",
    "weight": "item_weight",
    "weight_unit": "item_weight_unit",
    "status": "item_status",
}
ITEM_CONCEPTS = {"sku", "description", "quantity", "value", "currency", "hs_code", "origin_country", "item_weight"}
ITEM_CONCEPTS |= {"item_weight_unit", "requires_shipping", "line_value"}
CONTACT_PARTS = ("phone", "email", "tax_id")
RANK_PENALTY = 100  # Added to the rank of a column that is used only if there is no better one.
# Best first. Customer and payment numbers are excluded: they would merge several orders into one package.
REFERENCE_HEADERS = (
    *((concept, "order") for concept in ("bare_number", "reference", "name", "id")),
    *(("reference", ""), ("name", ""), ("reference", "delivery"), ("id", ""), ("bare_number", "")),
)
NO_MEANING = HeaderMeaning("")

Meanings = dict[int, HeaderMeaning]


def guess_mapping(table: Table) -> dict[int, str]:
    if not table.has_header:
        return {}
    candidates = {column: meaning for column, header in enumerate(table.headers) if (meaning := meaning_of(header))}
    meanings = {column: _disambiguate(table, column, candidates) for column in candidates}
    # Among columns with the same meaning, prefer one that has values, then the vocabulary's order.
    ranked = sorted(meanings, key=lambda c: (not table.examples(c), meanings[c].rank))
    mapping = _address_columns([(c, meanings[c]) for c in ranked if meanings[c].concept in ADDRESS_PARTS])
    for column in ranked:
        target = _target(meanings[column])
        if target == "status" or (target and target not in mapping.values()):
            mapping[column] = target
    weights = {weight_unit_size(unit_in(table.headers[c])): c for c in ranked if _target(meanings[c]) == "weight"}
    if weights.keys() == {WEIGHT_UNITS["lb"], WEIGHT_UNITS["oz"]}:
        mapping |= {weights[WEIGHT_UNITS["lb"]]: "weight", weights[WEIGHT_UNITS["oz"]]: "weight_ounces"}
    return dict(sorted(mapping.items()))


def _disambiguate(table: Table, column: int, candidates: Meanings) -> HeaderMeaning:
    """Choose the meaning of a header that could have several."""
    meaning, examples = candidates[column], table.examples(column)
    concept, role = meaning.concept, meaning.role
    if concept == "state" and (role == "order" or any(len(cell) > 2 and keyword_in(cell) for cell in examples)):
        concept = "status"  # "Estado" and "état" mean both state and status.
    if concept == "unit":
        concept = _unit_concept(column, candidates, examples)
    if concept == "value" and role == "item" and "order-item-id" in map(str.casefold, table.headers):
        return HeaderMeaning("line_value")  # Amazon's "item-price" is for the whole quantity.
    if role == "item":
        rank = meaning.rank + (RANK_PENALTY if concept in ("id", "reference") else -RANK_PENALTY)
        return HeaderMeaning(
            ITEM_TARGET_BY_CONCEPT.get(concept, concept if concept in ITEM_CONCEPTS else ""), role, rank
        )
    if role == "payment":
        return (
            HeaderMeaning(concept, "billing", RANK_PENALTY)
            if concept in ADDRESS_PARTS
            else HeaderMeaning("payment_status" * (concept == "status"))
        )
    if concept == "person":
        return HeaderMeaning("name", role, RANK_PENALTY)
    if concept == "bare_number" and _is_house_number(column, candidates):
        return HeaderMeaning("number", role, RANK_PENALTY)
    if concept in ("reference", "bare_number", "id") or (
        concept == "name" and _holds_order_numbers(role, examples, candidates)
    ):
        kind = (concept, role)
        return (
            HeaderMeaning("reference", rank=REFERENCE_HEADERS.index(kind) * RANK_PENALTY + meaning.rank)
            if kind in REFERENCE_HEADERS
            else NO_MEANING
        )
    if concept == "service" and (role or not _is_shipping_list(candidates)):
        return HeaderMeaning("shipping_method", rank=RANK_PENALTY)
    if concept == "street1":
        return (
            HeaderMeaning("email", role, RANK_PENALTY)
            if any("@" in cell for cell in examples)
            else _street_line(column, candidates)
        )
    if concept in ("value", "description") and role:
        return NO_MEANING  # The price of the shipping or of the whole order.
    return HeaderMeaning(concept, "" if role == "order" else role, meaning.rank)


def _unit_concept(column: int, candidates: Meanings, examples: list[str]) -> str:
    if examples and all(map(is_weight_unit, examples)):
        return "weight_unit"
    if examples and all(map(is_length_unit, examples)):
        return "length_unit"
    return "street2" if candidates.get(column - 1, NO_MEANING).concept == "street1" else ""


def _street_line(column: int, candidates: Meanings) -> HeaderMeaning:
    """Of two neighbours both headed "Address", the second is the second line."""
    meaning = candidates[column]
    role = "" if meaning.role == "order" else meaning.role
    return (
        HeaderMeaning("street2", role, RANK_PENALTY)
        if candidates.get(column - 1) == meaning
        else replace(meaning, role=role)
    )


def _is_house_number(column: int, candidates: Meanings) -> bool:
    role = candidates[column].role
    if role == "order":
        return False
    same_role = {
        c: meaning.concept for c, meaning in candidates.items() if meaning.role == role or not (role and meaning.role)
    }
    beside_street = any(concept == "street1" and column - c in (-1, 1, 2) for c, concept in same_role.items())
    has_district = any(meaning.concept == "district" and meaning.role == role for meaning in candidates.values())
    has_reference = any(meaning.concept == "reference" or meaning.role == "order" for meaning in candidates.values())
    return (beside_street and column > 0) or (has_district and has_reference)


def _holds_order_numbers(role: str, examples: list[str], candidates: Meanings) -> bool:
    """Shopify's column of order numbers has the header "Name"."""
    has_other_name = any(
        meaning.role in ("delivery", "billing") and meaning.concept == "name" for meaning in candidates.values()
    )
    return role == "order" or (not role and has_other_name and all(any(map(str.isdigit, cell)) for cell in examples))


def _is_shipping_list(candidates: Meanings) -> bool:
    """False for a shop's export, which has order or buyer columns. Its "service" is not a carrier's service."""
    return not any(
        meaning.role in ("order", "billing") or meaning.concept == "status" for meaning in candidates.values()
    )


def _address_columns(ranked: list[tuple[int, HeaderMeaning]]) -> dict[int, str]:
    # If there is a delivery street, the address columns without a qualifier are the billing address.
    plain_is_billing = {"", "delivery"} <= {meaning.role for _column, meaning in ranked if meaning.concept == "street1"}
    delivery_concepts = {meaning.concept for _column, meaning in ranked if meaning.role == "delivery"}
    if delivery_concepts & {"name", "last_name"}:
        delivery_concepts |= {"name", "first_name", "last_name"}
    by_target: dict[str, Meanings] = defaultdict(dict)
    for column, meaning in sorted(ranked, key=lambda entry: not entry[1].role):
        plain_billing = meaning.concept in delivery_concepts or (
            plain_is_billing and meaning.concept not in CONTACT_PARTS
        )
        is_billing = meaning.role == "billing" or (not meaning.role and plain_billing)
        columns = by_target[BILLING_PREFIX * is_billing + meaning.concept]
        if all(_are_complementary(meaning, other) for other in columns.values()):
            columns[column] = meaning
    return {column: target for target, columns in by_target.items() for column in columns}


def _are_complementary(one: HeaderMeaning, other: HeaderMeaning) -> bool:
    """Whether two columns hold parts of one field, such as floor and door, or two surnames. Both are kept."""
    return one.concept in ("street2", "last_name") and one.role == other.role and one.rank != other.rank


def _target(meaning: HeaderMeaning) -> str:
    return meaning.concept if meaning.concept in TARGETS and meaning.concept not in ADDRESS_PARTS else ""
