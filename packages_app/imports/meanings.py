"""What each column means: its header's meaning, settled by its values and its neighbors."""

from dataclasses import replace

from packages_app.imports.guess import Meanings
from packages_app.imports.options import CHOICES, choice_in
from packages_app.imports.shared_cells import POSTCODE_AND_CITY, ends_in_state, has_locality
from packages_app.imports.table import Table
from packages_app.imports.targets import ADDRESS_PARTS, CITY_PARTS, ITEM_COLUMNS
from packages_app.imports.values import Kind, has_digit, is_country, is_street
from packages_app.imports.vocabulary import HeaderMeaning, keyword_in, meaning_of, status_in
from packages_app.validation import country_code
from packages_app.validation.measures import is_length_unit, is_weight_unit
from packages_app.validation.states import is_state
from packages_app.validation.text import folded

ITEM_TARGET_BY_CONCEPT = {
    "name": "description",
    "title": "description",
    "id": "sku",
    "reference": "sku",
    "weight": "item_weight",
    "total_weight": "line_weight",
    "weight_unit": "item_weight_unit",
    "order_value": "line_value",
    "status": "item_status",
}
RANK_PENALTY = 100  # Added to the rank of a column that is used only if there is no better one.
# Best first. Customer and payment numbers are excluded: they would merge several orders into one package.
REFERENCE_HEADERS = (
    *((concept, "order") for concept in ("bare_number", "reference", "name", "id", "other_reference")),
    *(("reference", ""), ("name", ""), ("reference", "delivery"), ("other_reference", "")),
    *(("other_reference", "billing"), ("id", ""), ("bare_number", "")),
)
NAMED_PARTS = ("name", "first_name", "last_name", "attention", "company", "city")
NO_MEANING = HeaderMeaning("")


def column_meanings(table: Table) -> Meanings:
    """Only for the columns whose header is understood. One that is of no use has an empty concept."""
    if not table.has_header:
        return {}
    candidates = {column: meaning for column, header in enumerate(table.headers) if (meaning := meaning_of(header))}
    meanings = {column: _checked(table, column, _disambiguate(table, column, candidates)) for column in candidates}
    meanings |= _shared_columns(table, meanings)
    return _as_payments(meanings) if _is_list_of_payments(candidates) else meanings


def state_share(table: Table, column: int, meanings: Meanings) -> float:
    """How many of its values are states of the file's countries, or of any country if it names none."""
    named = (table.sample.values(other) for other, meaning in meanings.items() if meaning.concept == "country")
    countries = {code for values in named for value in values if (code := country_code(value))}
    return table.sample.share(column, lambda cell: is_state(cell, countries))


def _disambiguate(table: Table, column: int, candidates: Meanings) -> HeaderMeaning:
    """Choose the meaning of a header that could have several."""
    meaning, values = candidates[column], table.sample.values(column)
    concept, role = meaning.concept, meaning.role
    if concept == "state":
        concept = _state_concept(table, column, candidates)
    elif concept == "department":  # A state in Colombia, and an apartment in Argentina.
        is_a_state = state_share(table, column, candidates) > 0.5 and len(values[0]) > 2
        concept = "state" if is_a_state or not _follows_street(column, candidates) else "street2"
    elif concept == "number" and table.sample.share(column, is_street) > 0.5:  # "Street and number"
        concept = "number" if any(other.concept == "street1" for other in candidates.values()) else "street1"
    elif concept == "postal_number":  # A postcode in Scandinavia, and a parcel locker's customer in Germany.
        has_rival = any(other.concept == "postal_code" for other in candidates.values())
        is_short = table.sample.share(column, lambda cell: sum(map(str.isdigit, cell)) <= 5) > 0.5
        concept = "postal_code" if is_short and not has_rival else "street2"
    elif concept == "unit":
        concept = _unit_concept(column, candidates, values)
    if concept == "value" and role == "item" and "order-item-id" in map(str.casefold, table.headers):
        return HeaderMeaning("line_value")  # Amazon's "item-price" is for the whole quantity.
    if role == "item":
        rank = meaning.rank + (RANK_PENALTY if concept in ("id", "reference", "title") else -RANK_PENALTY)
        return HeaderMeaning(ITEM_TARGET_BY_CONCEPT.get(concept, concept * (concept in ITEM_COLUMNS)), role, rank)
    if role == "payment":
        if concept in ADDRESS_PARTS:
            return HeaderMeaning(concept, "billing", RANK_PENALTY)
        return HeaderMeaning("payment_status" * (concept == "status"))
    if concept == "signature_or_subscription" or (concept, role) == ("signature", "billing"):
        return HeaderMeaning("signature", rank=RANK_PENALTY)  # A buyer's signature may be their consent to the terms.
    if concept == "person":
        return HeaderMeaning("name", role, RANK_PENALTY)
    if concept == "bare_number" and _is_house_number(column, candidates):
        return HeaderMeaning("number", role, RANK_PENALTY)
    if concept in ("reference", "other_reference", "bare_number", "id") or (
        concept == "name" and _holds_order_numbers(role, values, candidates)
    ):
        if (concept, role) not in REFERENCE_HEADERS:
            return NO_MEANING
        rank = REFERENCE_HEADERS.index((concept, role)) * RANK_PENALTY + meaning.rank
        is_shops_id = concept == "id" and (role == "order" or folded(table.headers[column]) == "id")
        return HeaderMeaning("order_id" if is_shops_id else "reference", rank=rank)
    if concept == "service" and (role or not _is_shipping_list(candidates)):
        return HeaderMeaning("shipping_method", rank=RANK_PENALTY)
    if concept == "street1" and candidates.get(column - 1) == meaning:
        # Of two neighbors both headed "Address", the second is the second line.
        return HeaderMeaning("street2", "" if role == "order" else role, RANK_PENALTY)
    return _for_whole_order(replace(meaning, concept=concept))


def _for_whole_order(meaning: HeaderMeaning) -> HeaderMeaning:
    concept, role = meaning.concept, meaning.role
    if concept in ("value", "order_value") and role == "order":
        return HeaderMeaning("order_value", rank=meaning.rank - RANK_PENALTY * (1 + (concept == "order_value")))
    if concept == "total_weight":
        return HeaderMeaning("weight", rank=-1)
    if concept in ("status", "shipped_on", "cancelled_on") and role == "billing":  # An invoice is sent too.
        return HeaderMeaning("payment_status" * (concept == "status"), rank=RANK_PENALTY)
    if concept == "note" and role == "billing":
        return HeaderMeaning("note", rank=meaning.rank - RANK_PENALTY)
    if concept in ("value", "description") and role:
        return NO_MEANING  # The price of the shipping, for one.
    if concept in ("order_value", "ordered_at", "options") and not (meaning.is_bare or role == "order"):
        return NO_MEANING  # A delivery's date, or a box's size.
    return replace(meaning, role="" if role == "order" else role)


def _checked(table: Table, column: int, meaning: HeaderMeaning) -> HeaderMeaning:
    """An address's or an option's column whose values are plainly something else is not what its header says."""
    if meaning.concept in CHOICES and table.sample.values(column):
        is_option = table.sample.share(column, lambda cell: choice_in(meaning.concept, cell) is not None) > 0
        is_gift_wrapping = meaning.concept == "packaging" and "yes" in map(keyword_in, table.sample.values(column))
        return meaning if is_option and not is_gift_wrapping else NO_MEANING  # It may say who signed, for one.
    if meaning.concept not in ADDRESS_PARTS:
        return meaning
    kind, concept = table.sample.kind(column), meaning.concept
    if kind == Kind.EMAIL and concept != "email":
        return HeaderMeaning("email", meaning.role, RANK_PENALTY)
    if kind == Kind.PHONE and concept in ("name", "email"):  # "Contact" may be a person or their phone.
        return HeaderMeaning("phone", meaning.role, RANK_PENALTY) if meaning.role != "billing" else NO_MEANING
    is_not_text = kind in (Kind.DATE, Kind.NUMBER, Kind.PHONE) and concept in (*NAMED_PARTS, "country")
    return NO_MEANING if is_not_text or kind in (Kind.LINK, Kind.YES_OR_NO) else meaning


def _shared_columns(table: Table, meanings: Meanings) -> Meanings:
    """An "Address" or a "City" may also hold the parts that have no column of their own."""
    sample, changed = table.sample, {}
    concepts = {meaning.concept for column, meaning in meanings.items() if sample.values(column)}
    for column, meaning in meanings.items():
        concept = ""
        if meaning.concept == "street1" and concepts.isdisjoint(CITY_PARTS):
            concept = "whole_address" * (sample.share(column, has_locality) >= 0.5)
        elif meaning.concept == "street2" and concepts.isdisjoint(CITY_PARTS):
            concept = "city_state_postcode" * (sample.share(column, ends_in_state) > 0.5)
        elif meaning.concept == "city":
            if "postal_code" not in concepts and sample.share(column, POSTCODE_AND_CITY.fullmatch) > 0.5:
                concept = "postcode_city"
            elif "state" not in concepts and sample.share(column, ends_in_state) > 0.5:
                concept = "city_state_postcode"
        if concept:
            changed[column] = replace(meaning, concept=concept)
    return changed


def _state_concept(table: Table, column: int, candidates: Meanings) -> str:
    """The words "state", "estado" and "état" also mean a status, and "stato" a country."""
    role, values = candidates[column].role, table.sample.values(column)
    if role in ("order", "payment", "item"):
        return "status"
    if state_share(table, column, candidates) >= 0.5:
        return "state"
    if any(len(cell) > 2 and status_in(cell) for cell in values):
        return "status"
    has_country = any(meaning.concept == "country" for meaning in candidates.values())
    if not has_country and table.sample.share(column, is_country) > 0.5:
        return "country"
    neighbors = (candidates.get(column + step, NO_MEANING).concept for step in (-2, -1, 1, 2))
    stands_apart = {"street1", "street2", "city", "postal_code", "country"}.isdisjoint(neighbors)
    has_rival = any(other != column and meaning.concept == "state" for other, meaning in candidates.items())
    return "status" if stands_apart and has_rival else "state"


def _follows_street(column: int, candidates: Meanings) -> bool:
    return candidates.get(column - 1, NO_MEANING).concept in ("street1", "street2", "number", "bare_number")


def _unit_concept(column: int, candidates: Meanings, values: list[str]) -> str:
    if values and all(map(is_weight_unit, values)):
        return "weight_unit"
    if values and all(map(is_length_unit, values)):
        return "length_unit"
    if _follows_street(column, candidates):
        return "street2"
    neighbors = (candidates.get(column + step, NO_MEANING).concept for step in (-1, 1))
    return "unit" if ITEM_COLUMNS.isdisjoint(neighbors) else ""  # An item's is its price or its pack size.


def _is_house_number(column: int, candidates: Meanings) -> bool:
    role = candidates[column].role
    if role == "order":
        return False
    same_role = {
        c: meaning.concept for c, meaning in candidates.items() if meaning.role == role or not (role and meaning.role)
    }
    beside_street = any(
        concept in ("street1", "street_part") and column - c in (-1, 1, 2) for c, concept in same_role.items()
    )
    has_district = any(meaning.concept == "district" and meaning.role == role for meaning in candidates.values())
    has_reference = any(meaning.concept == "reference" or meaning.role == "order" for meaning in candidates.values())
    return (beside_street and column > 0) or (has_district and has_reference)


def _holds_order_numbers(role: str, values: list[str], candidates: Meanings) -> bool:
    """Shopify's column of order numbers has the header "Name"."""
    has_other_name = any(
        meaning.role in ("delivery", "billing") and meaning.concept in ("name", "last_name", "person")
        for meaning in candidates.values()
    )
    are_numbers = sum(has_digit(cell) and cell.count(" ") < 2 for cell in values) >= 0.9 * len(values)
    return role == "order" or (not role and has_other_name and are_numbers)


def _is_shipping_list(candidates: Meanings) -> bool:
    """False for a shop's export, which has order or buyer columns. Its "service" is not a carrier's service."""
    return not any(
        meaning.role in ("order", "billing") or meaning.concept == "status" for meaning in candidates.values()
    )


def _is_list_of_payments(candidates: Meanings) -> bool:
    """A payment service's export has fees and balances, and no payment status beside its plain one."""
    meanings = candidates.values()
    has_payment_status = any((meaning.concept, meaning.role) == ("status", "payment") for meaning in meanings)
    return sum(meaning.concept == "ledger" and meaning.is_bare for meaning in meanings) >= 2 and not has_payment_status


def _as_payments(meanings: Meanings) -> Meanings:
    """In a list of payments the status is the payment's, and money goes from the buyer to the shop."""
    has_payer = any(meaning.concept == "payer_email" for meaning in meanings.values())
    changed = {}
    for column, meaning in meanings.items():
        if meaning.concept == "status" and meaning.is_bare:
            changed[column] = HeaderMeaning("transaction_status")
        elif meaning.concept == "payer_email":
            changed[column] = HeaderMeaning("email")
        elif has_payer and (meaning.concept, meaning.role) == ("email", "delivery"):
            changed[column] = NO_MEANING
    return meanings | changed
