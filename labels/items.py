"""A line of an order or a package. Packing slips and customs declarations are made from these."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Self

from labels.serialization import Serializable, omitted_when


@dataclass(frozen=True, slots=True, kw_only=True)
class Item(Serializable):
    sku: str = ""
    description: str = ""
    quantity: int = 1
    # The value and weight are those of one unit. A file may give a value with no currency, or the reverse.
    value: Annotated[Decimal | None, omitted_when(None)] = None
    currency: Annotated[str, omitted_when("")] = ""
    weight_g: Annotated[int | None, omitted_when(None)] = None
    hs_code: Annotated[str, omitted_when("")] = ""
    origin_country: Annotated[str, omitted_when("")] = ""
    options: Annotated[str, omitted_when("")] = ""  # The variant or personalization, such as "Size: M, Color: Red".
    line_id: Annotated[str, omitted_when("")] = ""  # The shop's id for this line of the order.

    def with_default_currency(self, currency: str) -> Self:
        return replace(self, currency=currency) if currency and not self.currency else self
