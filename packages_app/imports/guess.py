"""A guess at a table's columns, with the doubts that came up while making it."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from packages_app.imports.result import ColumnQuestion
from packages_app.imports.table import Table
from packages_app.imports.targets import BILLING_PREFIX, TARGETS
from packages_app.imports.vocabulary import HeaderMeaning

Meanings = dict[int, HeaderMeaning]


@dataclass(slots=True)
class Guess:
    table: Table
    mapping: dict[int, str] = field(default_factory=dict)
    questions: list[ColumnQuestion] = field(default_factory=list)

    def columns(self, *targets: str) -> list[int]:
        return [column for column, target in self.mapping.items() if target in targets]

    def filled(self, *targets: str) -> list[int]:
        return [column for column in self.columns(*targets) if self.table.sample.values(column)]

    def recipient_column(self, *parts: str) -> int | None:
        """The first filled column for one of these parts of the address, the delivery one if there is one."""
        return next(iter(self.filled(*parts) or self.filled(*(BILLING_PREFIX + part for part in parts))), None)

    def ask(self, target: str, message: str, *columns: int) -> None:
        """The message may name the `field`, and the `first` and `second` column."""
        names = dict(zip(("first", "second"), (self.table.headers[column] for column in columns), strict=False))
        self.questions.append(ColumnQuestion(target, columns, message % (names | {"field": TARGETS[target]})))

    def ask_whether(self, target: str, column: int) -> None:
        self.ask(target, _("Does the column “%(first)s” hold “%(field)s”? Check the columns."), column)

    def ask_which(self, target: str, chosen: int, other: int) -> None:
        message = _("Both “%(first)s” and “%(second)s” could hold “%(field)s”. Check the columns.")
        self.ask(target, message, chosen, other)
