"""The shipment that a label is bought for. The label keeps a frozen copy, which later edits cannot change."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from pydantic import Field, field_serializer

from labels.money import Money
from labels.options import NO_OPTIONS, ShipmentOptions
from labels.serialization import Serializable, omitted_when

# A shipment's `service` is one of these, a service's name, or empty for the provider's usual one.
CHEAPEST = "cheapest"
FASTEST = "fastest"
MAX_NOTES = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Address(Serializable):
    name: str = ""
    company: str = ""
    street1: str = ""
    number: str = ""
    street2: str = ""
    district: str = ""
    city: str = ""
    state: str = ""
    postal_code: str = ""
    country: str = ""
    phone: str = ""
    email: str = ""
    tax_id: str = ""
    state_registration: Annotated[str, omitted_when("")] = ""  # Brazil's inscrição estadual. Only a sender has one.


@dataclass(frozen=True, slots=True, kw_only=True)
class CustomsLine:
    description: str
    quantity: int
    unit_value: Decimal  # In the declaration's currency.
    unit_weight_g: int
    origin_country: str
    hs_code: str = ""
    sku: str = ""
    # The text that was given, if it is not a valid amount. Only a shipment that failed validation has one.
    invalid_value: Annotated[str | None, Field(exclude=True)] = None

    @property
    def total_value(self) -> Decimal:
        return self.unit_value * self.quantity

    @field_serializer("unit_value")
    def _value_as_text(self, value: Decimal) -> str:
        """Invalid text is stored as it was given, so that a person can correct it."""
        return str(value) if self.invalid_value is None else self.invalid_value


@dataclass(frozen=True, slots=True, kw_only=True)
class Customs(Serializable):
    lines: tuple[CustomsLine, ...]
    currency: str
    contents: str = "merchandise"  # Or gift, documents, sample, returned_goods.

    @property
    def total_value(self) -> Decimal:
        return sum((line.total_value for line in self.lines), Decimal())


@dataclass(frozen=True, slots=True, kw_only=True)
class Shipment(Serializable):
    """Its JSON must not change, even in the order of its keys: a purchase in doubt is repeated with the same body."""

    reference: str
    sender: Address
    recipient: Address
    weight_g: int
    length_mm: int | None = None
    width_mm: int | None = None
    height_mm: int | None = None
    service: str = ""
    piece: Annotated[int, omitted_when(1)] = 1
    pieces: Annotated[int, omitted_when(1)] = 1
    is_return: Annotated[bool, omitted_when(False)] = False  # The sender is then the customer.
    invoice_number: Annotated[str, omitted_when("")] = ""  # Such as Brazil's NF-e, by its number or its access key.
    notes: Annotated[tuple[str, ...], omitted_when(())] = ()  # Free lines on a label that Labelkeep draws.
    customs: Annotated[Customs | None, omitted_when(None)] = None
    quoted: Annotated[Money | None, omitted_when(None)] = None  # The price that the operator was shown.
    # Bought by a scan with no price to go by, so it is held to what such labels usually cost.
    price_unseen: Annotated[bool, omitted_when(False)] = False
    # Its price was estimated, so it is held to the highest that its batch's total rested on. One for each currency.
    highest_shown: Annotated[tuple[Money, ...], omitted_when(())] = ()
    options: Annotated[ShipmentOptions, omitted_when(NO_OPTIONS)] = NO_OPTIONS
    # Of the customer's address, where an address check or a person has said which it is.
    residential: Annotated[bool | None, omitted_when(None)] = None
    # They were left out for a provider that declares nothing, so the label cannot move to one that does.
    lacks_tax_numbers: Annotated[bool, omitted_when(False)] = False

    @property
    def has_price_limit(self) -> bool:
        return bool(self.quoted or self.price_unseen or self.highest_shown)

    @property
    def customer_is_residential(self) -> bool:
        """Carriers charge more for a home. An address with no company is taken for one."""
        customer = self.sender if self.is_return else self.recipient
        return not customer.company if self.residential is None else self.residential

    @property
    def named_service(self) -> str:
        return "" if self.service in (CHEAPEST, FASTEST) else self.service
