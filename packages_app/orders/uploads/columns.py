"""What the page about a file's columns asks and shows."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from babel.numbers import is_currency
from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from labels.documents import address_lines
from packages_app.common.fields import LongSelect, text_field
from packages_app.imports import TARGETS, Table, missing_targets, unknown_statuses
from packages_app.models import Order
from packages_app.models.order import FILE
from packages_app.models.upload import ReadingChoices
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.resolving.checking import CheckedOrder, check
from packages_app.orders.uploads.reading import Reading
from packages_app.validation import country_choices

UNANSWERED = "?"
MAX_COLUMNS = 200  # Of each group, which keeps the form within the limit on fields.
SAMPLE_AMONG = 50


def _units(label: Any, *names: str) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", _("Not set")), *zip(names, names, strict=True)], required=False)


class DefaultsForm(forms.Form):
    country = forms.ChoiceField(
        label=_("Country"), choices=lambda: [("", ""), *country_choices()], widget=LongSelect, required=False
    )
    weight_unit = _units(_("Unit of weights"), "g", "kg", "oz", "lb")
    length_unit = _units(_("Unit of sizes"), "mm", "cm", "in")
    currency = text_field(_("Currency"), max_length=3, placeholder=_("e.g. USD"))

    def clean_currency(self) -> str:
        currency: str = self.cleaned_data["currency"].upper()
        if currency and not is_currency(currency):
            raise forms.ValidationError(_("Give the values' currency as three letters, such as USD or EUR."))
        return currency


@dataclass(frozen=True, slots=True)
class Column:
    number: int
    header: str
    examples: list[str]
    target: str


@dataclass(frozen=True, slots=True)
class Sample:
    row: int
    checked: CheckedOrder
    address_lines: list[str]


class ColumnsPage:
    """Nothing is stored until the operator confirms, so each answer is read from the form that was sent."""

    def __init__(self, table: Table, choices: ReadingChoices, sent: QueryDict) -> None:
        if sent.get("first_row") in ("order", "header"):
            choices = replace(choices, no_header=sent["first_row"] == "order")
        self.first_row = table.headers
        self.reading = reading = Reading.of(table, choices)
        self._targets = {column: sent.get(f"column-{column}") for column in range(len(reading.table.headers))}
        answers = {column: target for column, target in self._targets.items() if target == "" or target in TARGETS}
        reading.mapping = {column: target for column, target in sorted((reading.mapping | answers).items()) if target}

        self.form = DefaultsForm(reading.defaults | sent.dict())
        self.form.is_valid()
        reading.defaults |= self.form.cleaned_data
        if reading.result.needs_weight_unit:
            self.form.add_error("weight_unit", _("The file's weights have no unit. Choose it."))
        if reading.result.needs_length_unit:
            self.form.add_error("length_unit", _("The file's sizes have no unit. Choose it."))
        if reading.needs_currency and "currency" not in self.form.errors:
            self.form.add_error("currency", _("Customs needs the currency of the file's values."))

        self.missing = missing_targets(reading.mapping)
        self.unknown_statuses = unknown_statuses(reading.table, reading.mapping)
        asked = {column for question in reading.result.questions for column in question.columns}
        self._unanswered = (asked | {column for column, each in self._targets.items() if each}) - answers.keys()

    @property
    def is_answered(self) -> bool:
        return not (self.missing or self.form.errors or self._unanswered or self.reading.first_row_in_doubt)

    def _column(self, number: int) -> Column:
        table = self.reading.table
        target = UNANSWERED if number in self._unanswered else self.reading.mapping.get(number, "")
        return Column(number, table.headers[number], table.examples(number), target)

    def groups(self) -> dict[str, list[Column]]:
        """Each column is in one group, since the form has one field for it."""
        asked = self._unanswered | {column for each in self.reading.result.questions for column in each.columns}
        groups: dict[str, list[Column]] = {"asked": [], "unused": [], "used": [], "empty": []}
        for column in map(self._column, range(len(self.reading.table.headers))):
            kind = "used" if column.target else "unused" if column.examples else "empty"
            groups["asked" if column.number in asked else kind].append(column)
        return {kind: columns[:MAX_COLUMNS] for kind, columns in groups.items()}

    def sample(self) -> Sample | None:
        """The order that fills the most of an address. Its gaps are for the later steps to name."""
        read = self.reading.result
        if not (orders := list(islice(read.orders or read.not_to_ship, SAMPLE_AMONG))):
            return None
        fullest = max(orders, key=lambda order: len(order.recipient))
        details = IncomingOrder.from_file(fullest, currency=self.reading.currency).details
        [checked] = check([Order(source=FILE, source_details=details)])
        asked = {str(question.message) for question in read.questions}
        checked.problems = {
            path: message
            for path, message in checked.problems.items()
            if (path.startswith("recipient.") or path in details.problems) and message not in asked
        }
        home = checked.resolved.sender.address.country
        return Sample(fullest.row, checked, address_lines(checked.shipments[0].recipient, home_country=home))
