"""What an order says, as a typed value. Its source gives one, and a person's edits are laid over it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import JsonValue

from labels.items import Item
from labels.money import Money
from labels.options import DutyPayer, Packaging, Signature
from labels.serialization import Serializable
from labels.shipment import Address
from packages_app.validation.customs import CustomsInput

Edits = dict[str, JsonValue]  # By path, such as `weight_g` or `recipient.city`.


def paths_that_mend(problem_path: str) -> tuple[str, ...]:
    field_name = problem_path.removeprefix("options.").partition(".")[0]
    return problem_path, field_name, f"{field_name}_id", field_name.replace("more_", "extra_")


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtraBox:
    weight_g: int | None = None
    length_mm: int | None = None
    width_mm: int | None = None
    height_mm: int | None = None
    customs: CustomsInput | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderDetails(Serializable):
    """The types are right, but any value may be missing or out of range."""

    reference: str = ""
    recipient: Address = field(default_factory=Address)
    items: tuple[Item, ...] = ()

    weight_g: int | None = None  # Of the first box, packed.
    contents_weight_g: int | None = None  # Of the items alone, where the source has added them up.
    length_mm: int | None = None
    width_mm: int | None = None
    height_mm: int | None = None
    box_id: int | None = None
    extra_boxes: tuple[ExtraBox, ...] = ()

    shipping_method: str = ""  # What the buyer chose.
    service: str = ""
    provider_id: int | None = None
    sender_id: int | None = None
    customs: CustomsInput | None = None  # Without one, it is drafted from the items.

    # Options. An empty one is left to the rules; `none`, or an insured value of 0, overrules them.
    signature: Signature | Literal["", "none"] = ""
    insurance: Money | None = None  # Of each box.
    packaging: Packaging | Literal["", "none"] = ""
    ship_date: date | None = None
    duties_paid_by: DutyPayer | Literal[""] = ""
    residential: bool | None = None  # As its source says. An address check's answer outranks it.

    note: str = ""
    gift_message: str = ""
    tags: tuple[str, ...] = ()
    ordered_at: datetime | None = None
    ship_by: date | None = None
    value: Money | None = None
    invoice_key: str = ""
    metadata: dict[str, str] = field(default_factory=dict)  # An API client's own. Its packages get a copy.

    # What the source gave but could not be read, by path. Editing a field ends its problem.
    problems: dict[str, str] = field(default_factory=dict)
    raw_values: dict[str, str] = field(default_factory=dict)

    def by_path(self) -> Edits:
        values = self.to_json()
        return {f"recipient.{name}": value for name, value in values.pop("recipient").items()} | values

    @classmethod
    def from_paths(cls, values: Mapping[str, JsonValue]) -> Self:
        recipient: dict[str, JsonValue] = {}
        nested: dict[str, Any] = {"recipient": recipient}
        for path, value in values.items():
            (recipient if "." in path else nested)[path.rpartition(".")[2]] = value
        return cls.from_json(nested)

    def with_edits(self, edits: Edits) -> Self:
        if not edits:
            return self

        def not_edited(by_path: dict[str, str]) -> Edits:
            return {path: text for path, text in by_path.items() if edits.keys().isdisjoint(paths_that_mend(path))}

        unread: Edits = {"problems": not_edited(self.problems), "raw_values": not_edited(self.raw_values)}
        return self.from_paths(self.by_path() | edits | unread)
