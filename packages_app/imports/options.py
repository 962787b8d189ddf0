"""An order's shipping options. A cell that cannot be read is a problem, since an option is never dropped."""

from datetime import date

from django.utils.translation import gettext as _

from labels.money import Money
from labels.options import NO_OPTION, OPTION_TITLES, DutyPayer, Packaging, Signature
from packages_app.imports.amounts import AmountParser, currency_code
from packages_app.imports.dates import DateReader
from packages_app.imports.mapped_rows import MappedRow
from packages_app.imports.result import ImportedOrder
from packages_app.imports.vocabulary import keyword_in, option_in
from packages_app.validation.text import folded

# By target, what each heading of the word lists stands for.
CHOICES: dict[str, dict[str, str]] = {
    "signature": {"yes": Signature.REQUIRED, "no": NO_OPTION} | {each.value: each for each in Signature},
    "packaging": {"own_packaging": NO_OPTION, "no": NO_OPTION} | {folded(each.value): each for each in Packaging},
    "duties_paid_by": {each.value: each for each in DutyPayer},
}
OPTION_TARGETS = (*CHOICES, "insurance", "ship_date")


def choice_in(target: str, cell: str) -> str | None:
    return CHOICES[target].get(option_in(cell) or keyword_in(cell) or folded(cell))


class OptionReader:
    def __init__(self, amounts: AmountParser, ship_dates: DateReader, signature_header: str) -> None:
        self.amounts, self.ship_dates = amounts, ship_dates
        self.yes_means_adult = option_in(signature_header) == Signature.ADULT

    def fill(self, order: ImportedOrder, rows: list[MappedRow], currency: str) -> None:
        """`currency` is the cell that gives the order's, if one does."""
        for target in OPTION_TARGETS:
            if not (cells := list(dict.fromkeys(row.cells[target] for row in rows if target in row.cells))):
                continue
            try:
                values = {self._read(target, cell, currency) for cell in cells}
                if len(values) > 1:
                    raise ValueError(_("This order's rows differ in “%(field)s”.") % {"field": OPTION_TITLES[target]})
                setattr(order, target, values.pop())
            except ValueError as error:
                order.add_problem(f"options.{target}", str(error), cells[0])

    def _read(self, target: str, cell: str, currency: str) -> str | Money | date:
        if target == "insurance":
            amount, own_currency = self.amounts.price(cell, target)
            return Money(amount, own_currency or currency_code(currency))
        value = self._day(cell) if target == "ship_date" else choice_in(target, cell)
        if value is None:
            message = _("“%(value)s” is not understood as “%(field)s”.")
            raise ValueError(message % {"value": cell, "field": OPTION_TITLES[target]})
        return Signature.ADULT if value == Signature.REQUIRED and self.yes_means_adult else value

    def _day(self, cell: str) -> date | None:
        moment = self.ship_dates.read(cell)
        return moment and moment.astimezone(self.ship_dates.zone).date()
