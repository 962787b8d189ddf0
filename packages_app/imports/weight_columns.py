"""Choose the weight columns: the package's or an item's, in one column or in pounds and ounces."""

import re

from django.utils.translation import gettext as _

from packages_app.imports.amounts import parse_quantity
from packages_app.imports.guess import Guess, Meanings
from packages_app.imports.targets import ITEM_COLUMNS
from packages_app.imports.vocabulary import unit_in
from packages_app.validation import parse_weight
from packages_app.validation.measures import WEIGHT_UNITS, weight_unit_size

WEIGHT_TARGETS = ("weight", "item_weight")
SMALL_COUNT = re.compile(r"[1-9]\d?")


def map_weights(guess: Guess, meanings: Meanings) -> None:
    """Call this once the other columns are mapped."""
    sample = guess.table.sample
    found = {target: [c for c, meaning in meanings.items() if meaning.concept == target] for target in WEIGHT_TARGETS}
    bare = [column for column in found["weight"] if meanings[column].is_bare]
    if bare and not found["item_weight"] and guess.filled("sku", "description"):
        has_package_weight = len(bare) < len(found["weight"])
        if has_package_weight or _is_item_weight(guess, bare):
            found = {"weight": [column for column in found["weight"] if column not in bare], "item_weight": bare}
    for target, columns in found.items():
        columns.sort(key=lambda column: (not sample.values(column), meanings[column].is_bare, meanings[column].rank))
        by_unit = {weight_unit_size(unit_in(guess.table.headers[column])): column for column in reversed(columns)}
        pounds, ounces = by_unit.get(WEIGHT_UNITS["lb"]), by_unit.get(WEIGHT_UNITS["oz"])
        if pounds is not None and ounces is not None and columns[0] in (pounds, ounces):
            if _say_the_same(sample.pairs(pounds, ounces)):
                guess.mapping[ounces] = target
            else:
                guess.mapping |= {pounds: target, ounces: f"{target}_ounces"}
        elif columns:
            guess.mapping[columns[0]] = target


def suggest_quantity(guess: Guess, unknown: list[int]) -> None:
    """Small numbers among the item columns may be what an item's weight must be multiplied by."""
    for column in unknown:
        is_among_items = not ITEM_COLUMNS.isdisjoint(guess.mapping.get(column + step) for step in (-1, 1))
        values = guess.table.sample.values(column)
        # Some order is for one of a thing and none for zero, which tells a quantity from a size, a rate or a stock.
        is_count = "1" in values and all(map(SMALL_COUNT.fullmatch, values))
        if is_among_items and is_count and guess.filled("item_weight") and not guess.filled("quantity"):
            guess.mapping[column] = "quantity"
            guess.ask_whether("quantity", column)


def _say_the_same(pairs: list[tuple[str, str]]) -> bool:
    """1.5 lb beside 24 oz is one weight given twice."""
    grams = []
    for pounds, ounces in pairs:
        try:
            grams.append((parse_weight(pounds, "lb"), parse_weight(ounces, "oz")))
        except ValueError:
            continue
    return bool(grams) and all(abs(one - other) <= max(5, one / 50) for one, other in grams)


def _is_item_weight(guess: Guess, columns: list[int]) -> bool:
    """A plain "Weight" beside the item columns may be either. Ask, if the answer matters and the values do not tell."""
    sample, column = guess.table.sample, columns[0]
    before, after = (_neighbor(guess, start, step) for start, step in ((column, -1), (columns[-1], 1)))
    if not sample.values(column) or after in ("length", "width", "height", "dimensions"):
        return False
    if before not in ITEM_COLUMNS and after not in ITEM_COLUMNS:
        return False
    orders = [cells for key in guess.filled("reference")[:1] for cells in sample.groups(key, column) if len(cells) > 1]
    if any(len(set(filter(None, cells))) > 1 for cells in orders):
        return True
    if orders and not any(any(cells[1:]) for cells in orders):
        return False  # It is given once for each order.
    product = guess.filled("sku", "description")[0]
    if any(len(set(filter(None, cells))) > 1 for cells in sample.groups(product, column)):
        return False  # One product has several weights.
    quantities = (parse_quantity(cell) or 1 for each in guess.columns("quantity") for cell in sample.values(each))
    is_item = before in ("value", "line_value")  # Shops put an item's weight straight after its price.
    if not is_item and not orders and all(quantity == 1 for quantity in quantities):
        return False  # Both readings give the same weight.
    message = _("Is “%(first)s” the weight of one item or of the whole package? Check the columns.")
    guess.ask("item_weight" if is_item else "weight", message, column)
    return is_item


def _neighbor(guess: Guess, column: int, step: int) -> str:
    target = guess.mapping.get(column + step, "")
    return guess.mapping.get(column + 2 * step, "") if target == "weight_unit" else target
