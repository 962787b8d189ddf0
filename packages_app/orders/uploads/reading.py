"""Reading an upload's file, by what was chosen for it, what is remembered of its layout, or a guess."""

from dataclasses import dataclass
from functools import cached_property

from packages_app import imports
from packages_app.imports import ImportResult, Table
from packages_app.models.upload import ReadingChoices
from packages_app.orders import saved_layouts
from packages_app.packages.registration import default_sender


def table_in(content: bytes) -> Table:
    return imports.read_table(content, country=default_sender().address.country)


@dataclass
class Reading:
    table: Table
    mapping: dict[int, str]
    defaults: dict[str, str]
    is_confirmed: bool
    first_row_in_doubt: bool

    @classmethod
    def of(cls, table: Table, choices: ReadingChoices) -> "Reading":
        is_header = table.has_header or saved_layouts.is_known_layout(table)
        in_doubt = choices.no_header is None and table.header_in_doubt and not is_header
        # A first row that is not known as a header may be an order, and must not be dropped.
        if choices.no_header or (choices.no_header is None and not is_header):
            table = table.without_header()
        defaults = {"country": default_sender().address.country} | saved_layouts.defaults_for(table) | choices.defaults
        if choices.mapping is None:
            return cls(table, saved_layouts.mapping_for(table), defaults, saved_layouts.is_confirmed(table), in_doubt)
        mapping = {column: target for column, target in choices.mapping.items() if target in imports.TARGETS}
        return cls(table, mapping, defaults, is_confirmed=True, first_row_in_doubt=in_doubt)

    @cached_property
    def result(self) -> ImportResult:
        return imports.read_orders(
            self.table,
            self.mapping,
            default_country=self.defaults["country"],
            weight_unit=self.defaults.get("weight_unit", ""),
            length_unit=self.defaults.get("length_unit", ""),
            confirmed=self.is_confirmed,
        )

    @property
    def choices(self) -> ReadingChoices:
        """Those that read the file this way again, whatever becomes of its layout."""
        return ReadingChoices(mapping=self.mapping, no_header=not self.table.header_row, defaults=self.defaults)

    @property
    def currency(self) -> str:
        return self.defaults.get("currency", "").upper()

    @property
    def needs_currency(self) -> bool:
        """An order that goes abroad has values with no currency."""
        home = default_sender().address.country
        return not self.currency and bool(self.result.countries_without_currency - {home})

    @property
    def has_questions(self) -> bool:
        if self.first_row_in_doubt or imports.missing_targets(self.mapping):
            return True
        result = self.result
        return bool(result.questions) or result.needs_weight_unit or result.needs_length_unit or self.needs_currency
