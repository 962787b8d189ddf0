"""Parse weights, sizes, prices and quantities, using the header's unit and the column's decimal mark."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from babel.numbers import is_currency
from django.utils.translation import gettext as _

from labels.units import uses_pounds
from packages_app.imports.mapped_rows import Cells
from packages_app.imports.table import Table
from packages_app.imports.vocabulary import unit_in
from packages_app.validation import parse_length, parse_weight
from packages_app.validation.measures import is_length_unit, plain_decimal

SIDES = ("length", "width", "height")
PRICE_TARGETS = ("value", "line_value", "order_value", "insurance")
NUMERIC_TARGETS = ("weight", "weight_ounces", "item_weight", "line_weight", *SIDES, "dimensions", *PRICE_TARGETS)
DECIMAL_MARK = re.compile(r"([.,])(?:\d{1,2}|\d{4,})(?![\d.,])|(?:^0|\d{4})([.,])\d")
ZERO = re.compile(r"0+(?:[.,]0*)? ?[^\W\d]*")
NUMBER_WITHOUT_UNIT = re.compile(r"[\d.,/ ]+")
PRICE = re.compile(r"([^\d.,(-]{0,5}?) ?([\d.,][\d., ]{0,17}?) ?([^\d.,]{0,4})")
QUANTITY = re.compile(r"([0-9]{1,6})(?:[.,](?:0{1,2}|0{4,}))? ?(?:x|un|pcs?|stk)?\.?", re.IGNORECASE)
CURRENCIES = {"€": "EUR", "£": "GBP", "R$": "BRL", "US$": "USD", "C$": "CAD", "CA$": "CAD", "AU$": "AUD"}


class AmountParser:
    """Each method raises ValueError with a message for the operator. An empty weight or size gives None."""

    def __init__(
        self, table: Table, mapping: dict[int, str], values: Mapping[str, set[str]], weight_unit: str, length_unit: str
    ) -> None:
        """`values` has the distinct cells of each target."""
        self.weight_unit, self.length_unit = weight_unit, length_unit
        self.needs_weight_unit = self.needs_length_unit = False
        headers = {
            mapping[column]: header
            for column, header in enumerate(table.headers)
            if mapping.get(column) in NUMERIC_TARGETS
        }
        self.units = {target: unit_in(header) for target, header in headers.items()}
        self.currencies = {target: _currency_in(headers[target]) for target in PRICE_TARGETS if target in headers}
        self.side_unit = next(
            filter(is_length_unit, self.units.values()), ""
        )  # A unit in one header applies to all three.
        self.decimal_marks = {target: _decimal_marks_in(values.get(target, ())) for target in headers}

    def _decimal_mark(self, target: str, text: str) -> str | None:
        """The column's decimal mark, if the text uses it: 1,200 is 1.2 beside 0,5, but stays ambiguous beside 0.5."""
        decimal_marks = self.decimal_marks.get(target, "")
        return decimal_marks if len(decimal_marks) == 1 and decimal_marks in text else None

    def weight(self, cells: Cells, target: str) -> int | None:
        text = cells.get(target, "")
        if (ounces := cells.get(f"{target}_ounces")) and not ZERO.fullmatch(ounces):
            return parse_weight(f"{text or 0} lb {ounces} oz")
        if not text or ZERO.fullmatch(text):  # Shops write 0 for a weight that they do not know.
            return None
        own_unit = cells.get("weight_unit" if target == "weight" else "item_weight_unit")
        unit = own_unit or self.units.get(target) or cells.get("weight_unit") or self.weight_unit
        if not unit and NUMBER_WITHOUT_UNIT.fullmatch(text):
            self.needs_weight_unit = True
            raise ValueError(_("“%(value)s” has no unit. Add one, such as g, kg, oz or lb.") % {"value": text})
        return parse_weight(text, unit, self._decimal_mark(target, text))

    def side(self, cells: Cells, side: str) -> int | None:
        target, text, own_unit = side, cells.get(side, ""), ""
        if not text and "dimensions" in cells:
            target, sides = "dimensions", re.split(r" ?[x×*] ?", cells["dimensions"].lower())
            if len(sides) != len(SIDES):
                example = "12 x 8 x 4 in" if uses_pounds() else "30 x 20 x 10 cm"
                raise ValueError(_("Give three sizes, such as %(example)s.") % {"example": example})
            text, own_unit = sides[SIDES.index(side)], NUMBER_WITHOUT_UNIT.sub("", sides[-1])
        if not text or ZERO.fullmatch(text):
            return None
        unit = own_unit or cells.get("length_unit") or self.units.get(target) or self.side_unit or self.length_unit
        if not unit and NUMBER_WITHOUT_UNIT.fullmatch(text):
            self.needs_length_unit = True
        return parse_length(text, unit, self._decimal_mark(target, text))

    def price(self, text: str, target: str) -> tuple[Decimal, str]:
        """The amount, and the currency if the cell or the header names one unambiguously."""
        match = PRICE.fullmatch(text)
        try:
            plain = match and plain_decimal(match[2].replace(" ", ""), self._decimal_mark(target, text))
            if match and plain:
                return Decimal(plain), currency_code(match[1] or match[3]) or self.currencies.get(target, "")
        except (ValueError, ArithmeticError):
            pass
        raise ValueError(_("“%(value)s” is not a clear price. Write it as 1200.00.") % {"value": text})


def parse_quantity(text: str) -> int | None:
    """None unless the text is clearly a whole number."""
    match = QUANTITY.fullmatch(text)
    return int(match[1]) if match else None


def currency_code(text: str) -> str:
    """The code for a code or a symbol, or "" if it could be several currencies or none."""
    symbol = text.replace(" ", "").rstrip(".").upper()
    return symbol if re.fullmatch("[A-Z]{3}", symbol) else CURRENCIES.get(symbol, "")


def _currency_in(header: str) -> str:
    return next(filter(is_currency, re.findall(r"\(([A-Z]{3})\)", header)), "")


def _decimal_marks_in(cells: Iterable[str]) -> str:
    return "".join({match[1] or match[2] for cell in cells if (match := DECIMAL_MARK.search(cell))})
