"""Reading products from a table, such as a shop's product export. It uses no database."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from packages_app.common.spreadsheets import FORMULA_STARTS
from packages_app.imports import Table, UnreadableFile
from packages_app.imports.amounts import DECIMAL_MARK, NUMBER_WITHOUT_UNIT, ZERO
from packages_app.imports.cells import whole_code
from packages_app.imports.limits import MAX_TITLE_ROWS, RawRow
from packages_app.imports.vocabulary import is_footer, unit_in
from packages_app.models import Product
from packages_app.orders.products import values
from packages_app.validation import clean_text, parse_weight
from packages_app.validation.text import SHORTENED_NUMBER, folded, shortened_number_problem

# The headers of each column, the best first. A weight's may also name a unit.
HEADERS = {
    "sku": "variant sku, sku, seller sku, item sku, product sku, custom label sku, custom label, product code sku, "
    "código sku, product code, item number, código, artikelnummer, référence",
    "name": "product name, item name, name, title, product title, nome, nome do produto, produto, título, nombre, "
    "artikelname, nom, product, descrição, description",
    "weight_g": "weight value, variant weight, shipping weight, weight, item weight, product weight, "
    "unit weight, weight of one, peso bruto, peso, peso líquido, gewicht, poids",
    "weight_unit": "weight unit, weight units, variant weight unit, weight uom, unidade de peso",
    "hs_code": "hs code, variant hs code, tariff code, hts code, harmonized code, harmonized system code, "
    "customs tariff no, commodity code, ncm, código tarifário, zolltarifnummer",
    "origin_country": "origin country, country of origin, variant country of origin, coo, country of manufacture, "
    "customs country, origin, país de origem, país de origen, ursprungsland",
    "bin": "bin, bin name, bin location, bin picking number, warehouse location, shelf, localização, ubicación, "
    "lagerplatz",
    "barcode": "variant barcode, barcode, gtin upc ean or isbn, gtin, upc, ean, upc ean, gtin ean, código de barras",
    "handle": "handle, url handle",
    "parent": "parent",
    "id": "id",
}
FIELDS = ("name", "weight_g", "hs_code", "origin_country", "bin", "barcode")

Cells = dict[str, str]


class RowProblem(NamedTuple):
    row: int
    sku: str
    column: str
    message: str


@dataclass(slots=True)
class ReadProducts:
    products: dict[str, Product] = field(default_factory=dict)  # Unsaved, with only what the file gave.
    problems: list[RowProblem] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)  # Of the columns that were read, by field.


def read_products(table: Table, weight_unit: str = "") -> ReadProducts:
    """`weight_unit` is for numbers whose unit the file does not give. A bad cell leaves the rest of its row usable."""
    headers, columns, body = _find_header(table)
    rows = [(number, _cells(cells, columns)) for number, cells in body]
    while rows and _is_footer(rows[-1][1]):
        rows.pop()
    _inherit(rows)
    read = ReadProducts(headers={name: headers[columns[name]] for name in ("sku", *FIELDS) if name in columns})
    weights = _WeightReader(read.headers.get("weight_g", ""), [cells for _number, cells in rows], weight_unit)
    for number, cells in rows:
        if cells.keys().isdisjoint(read.headers):
            continue
        sku = cells.get("sku", "")
        try:
            product = read.products.setdefault(_sku(sku), Product(sku=sku))
        except ValueError as error:
            read.problems.append(RowProblem(number, sku[:60], read.headers["sku"], str(error)))
            continue
        for name in (name for name in FIELDS if name in cells):
            try:
                _set(product, name, weights.read(cells) if name == "weight_g" else _text_value(name, cells[name]))
            except ValueError as error:
                read.problems.append(RowProblem(number, sku, read.headers[name], str(error)))
    return read


def _find_header(table: Table) -> tuple[Sequence[str], dict[str, int], Iterable[RawRow]]:
    candidates = [table.headers, *(cells for _number, cells in table.rows.first(MAX_TITLE_ROWS))]
    for index, headers in enumerate(candidates):
        columns = _columns(headers)
        if "sku" in columns and not columns.keys().isdisjoint(FIELDS):
            return headers, columns, table.rows.after(index)
    raise UnreadableFile(
        _("The file needs a column named SKU, and one or more of Name, Weight, Tariff code, Origin and Bin.")
    )


def _columns(headers: Sequence[str]) -> dict[str, int]:
    keys = [folded(header[:80]) for header in headers]
    weight_keys = [_without_unit(header[:80]) for header in headers]
    columns = {}
    for name, known in HEADERS.items():
        among = weight_keys if name == "weight_g" else keys
        if best := next((key for key in map(folded, known.split(",")) if key in among), None):
            columns[name] = among.index(best)
    return columns


def _without_unit(header: str) -> str:
    if not (unit := unit_in(header)):
        return folded(header)
    key = folded(header).removesuffix(unit).removesuffix("in")
    return "weight" if key in ("", "variant") else key  # Such as Shopify's "Variant Grams".


def _cells(cells: Sequence[str], columns: dict[str, int]) -> Cells:
    found = {name: clean_text(cells[column][:1000]) for name, column in columns.items() if column < len(cells)}
    # Exports put an apostrophe before text that a spreadsheet would take for a formula or a number.
    found = {
        name: text[1:] if text[:1] == "'" and (text[1:].startswith(FORMULA_STARTS) or text[1:2].isdigit()) else text
        for name, text in found.items()
    }
    return {name: text for name, text in found.items() if text}


def _is_footer(cells: Cells) -> bool:
    """Such as a total, whose word falls in the column of SKUs."""
    sku = cells.get("sku", "")
    if not sku or "name" in cells or any(map(str.isdigit, sku)):
        return False
    return not folded(sku) or is_footer([sku])


def _inherit(rows: list[tuple[int, Cells]]) -> None:
    """Shopify names a product on its first variant only. A WooCommerce variation with no weight has its parent's."""
    parents = {f"id:{cells['id']}": cells for _number, cells in rows if "id" in cells}
    parents |= {cells["sku"]: cells for _number, cells in rows if "sku" in cells}
    names = {cells["handle"]: cells["name"] for _number, cells in rows if {"handle", "name"} <= cells.keys()}
    for _number, cells in rows:
        if "sku" in cells and (name := names.get(cells.get("handle", ""))):
            cells.setdefault("name", name)
        if "sku" in cells and (weight := parents.get(cells.get("parent", ""), {}).get("weight_g")):
            cells.setdefault("weight_g", weight)


class _WeightReader:
    def __init__(self, header: str, rows: Sequence[Cells], default_unit: str) -> None:
        self.header_unit, self.default_unit = unit_in(header), default_unit
        found = (DECIMAL_MARK.search(cells.get("weight_g", "")) for cells in rows)
        marks = {match[1] or match[2] for match in found if match}
        self.decimal_mark = marks.pop() if len(marks) == 1 else None

    def read(self, cells: Cells) -> int | None:
        text = cells["weight_g"]
        if ZERO.fullmatch(text):  # Shops write 0 for a weight that they do not know.
            return None
        # The header comes first: Shopify gives grams, beside the unit that it only displays them in.
        unit = self.header_unit or cells.get("weight_unit") or self.default_unit
        if not unit and NUMBER_WITHOUT_UNIT.fullmatch(text):
            message = _("“%(value)s” has no unit. Choose the unit of weights, and import the file again.")
            raise ValueError(message % {"value": text[:60]})
        return parse_weight(text, unit, self.decimal_mark if self.decimal_mark and self.decimal_mark in text else None)


def _sku(text: str) -> str:
    if not text:
        raise ValueError(_("The row has no SKU."))
    return _text_value("sku", text)


def _text_value(name: str, text: str) -> str:
    if name in ("sku", "barcode") and SHORTENED_NUMBER.fullmatch(text) and "+" in text:
        raise ValueError(shortened_number_problem(text))
    if name in ("hs_code", "barcode"):
        text = whole_code(text)
    if name == "hs_code":
        return values.tariff_code(text)
    if name == "origin_country":
        return values.origin(text)
    limit = getattr(Product._meta.get_field(name), "max_length", 0)
    if len(text) > limit and name != "name":  # A shop's long title is still a good name when it is cut.
        raise ValueError(_("Use at most %(limit)s characters.") % {"limit": limit})
    return text[:limit]


def _set(product: Product, name: str, value: str | int | None) -> None:
    if not (earlier := getattr(product, name)):
        setattr(product, name, value)
    elif value and value != earlier:
        raise ValueError(_("An earlier row gives this SKU another value, which was used."))
