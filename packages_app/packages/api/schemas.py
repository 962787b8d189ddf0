"""Request and response schemas. They check types only; the rules are in `packages.shipments`."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from labels.items import Item
from labels.models import Status
from labels.options import DutyPayer, Packaging, Signature
from packages_app.api.schemas import RequestBody
from packages_app.models import Package
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.status import explain_status
from packages_app.validation import MAX_WEIGHT_G, clean_text

Text = Annotated[str, Field(max_length=1000)]
Amount = Annotated[str, Field(pattern=r"^[0-9]{1,12}(\.[0-9]{1,2})?$")]
Weight = Annotated[int, Field(gt=0, le=MAX_WEIGHT_G)] | None
MetadataName = Annotated[str, Field(max_length=40, pattern=r"^[^\x00]+$")]
MetadataValue = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
Metadata = Annotated[
    dict[MetadataName, MetadataValue] | None,
    Field(
        max_length=50, description="Your own texts. They come back in replies and webhooks, and no provider sees them."
    ),
]
SenderTitle = Annotated[Text | None, Field(description="A sender's title. Without it, the default one.")]
IsReturn = Annotated[bool, Field(description="It travels from `recipient` back to the sender.")]
EXAMPLE: dict[str, Any] = {
    "reference": "SO-1042",
    "recipient": {
        "name": "Ada Quill",
        "street1": "90 Church St",
        "city": "New York",
        "state": "NY",
        "postal_code": "10007",
        "country": "US",
    },
    "weight_g": 1500,
}


def cleaned_json(value: Any) -> Any:
    """JSON can carry NUL and lone surrogates, which the database refuses."""
    if isinstance(value, dict):
        return {name: cleaned_json(each) for name, each in value.items()}
    if isinstance(value, list):
        return [cleaned_json(each) for each in value]
    return clean_text(value) if isinstance(value, str) else value


class Address(RequestBody):
    """Fields that the country does not require are optional."""

    name: Text | None = None
    company: Text | None = None
    street1: Text | None = None
    number: Text | None = Field(None, description="The house number, where it is written apart, as in Brazil.")
    street2: Text | None = None
    district: Text | None = Field(None, description="Brazil's bairro, for example.")
    city: Text | None = None
    state: Text | None = None
    postal_code: Text | None = None
    country: Text | None = Field(description="ISO 3166 alpha-2.")
    phone: Text | None = None
    email: Text | None = None
    tax_id: Text | None = Field(None, description="In Brazil, a CPF or CNPJ.")


class CustomsLine(RequestBody):
    description: Text
    quantity: int
    unit_value: Text | float = Field(description='The value of one, such as "12.50".')
    unit_weight_g: int
    origin_country: Text = Field(description="Where it was made. ISO 3166 alpha-2.")
    hs_code: Text | None = Field(None, description="Its tariff code, of 6 to 14 digits.")
    sku: Text | None = None


class Customs(RequestBody):
    contents: Text | None = Field(None, description="merchandise (default), gift, documents, sample or returned_goods.")
    currency: Text = Field(description="ISO 4217.")
    lines: list[CustomsLine]


class NewItem(RequestBody):
    sku: Text | None = None
    description: Text | None = None
    quantity: int = Field(1, gt=0, lt=1_000_000)
    value: Amount | None = Field(None, description='Of one, such as "12.50".')
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")] | None = None
    weight_g: Weight = Field(None, description="Of one. Without it, the product's.")
    hs_code: Text | None = None
    origin_country: Text | None = None
    options: Text | None = Field(None, description='Such as "Size: M".')
    line_id: Text | None = None


Items = Annotated[list[NewItem] | None, Field(max_length=1000, description="For the packing slip and customs.")]


class Box(RequestBody):
    weight_g: int
    length_mm: int | None = Field(None, description="Give all three sizes, or none.")
    width_mm: int | None = None
    height_mm: int | None = None
    customs: Customs | None = Field(None, description="Carriers need it for a package that passes customs.")


class Price(RequestBody):
    amount: Amount
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")]


class Options(RequestBody):
    """One that the provider does not offer is refused."""

    signature: Annotated[Signature, Field(strict=False)] | None = None
    insurance: Price | None = Field(None, description="The insured value of each box. The fee is part of the price.")
    packaging: Annotated[Packaging, Field(strict=False)] | None = Field(None, description="A carrier's own.")
    ship_date: Annotated[date, Field(strict=False), PlainSerializer(date.isoformat, return_type=str)] | None = Field(
        None, description="Up to 30 days ahead. A day that has passed means today."
    )
    duties_paid_by: Annotated[DutyPayer, Field(strict=False)] | None = Field(None, description="Default: `recipient`.")


class AddressedBox(Box):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    recipient: Address
    provider: Text | None = Field(None, description="A provider's name. Without it, the default one.")
    options: Options | None = None
    residential: bool | None = Field(None, description="Without it, an address with no company is taken for a home.")

    def to_input(self) -> ShipmentInput:
        sent = self.model_dump(exclude_none=True)
        return ShipmentInput.from_json(sent | {"items": cleaned_json(sent.get("items"))})


class BatchRow(AddressedBox):
    reference: Text = Field(description="Your own name for it, such as an order number. May be empty.")
    service: Text | None = Field(None, description="A service's name, `cheapest` or `fastest`.")
    allow_duplicate: bool = Field(False, description="Ship a reference again on purpose.")
    items: Items = None
    metadata: Metadata = None


class Correction(BatchRow):
    sender: SenderTitle = None
    invoice_number: Text | None = None
    notes: list[Text] | None = Field(None, description="Free lines on a label that Labelkeep draws.")
    quoted: Price | None = Field(None, description="From `/rates`. A price far above it waits for approval.")


class NewPackage(Correction):
    is_return: IsReturn = False
    more_boxes: list[Box] | None = Field(None, description="Further boxes. Each becomes a package with its own label.")


class RateRequest(AddressedBox):
    reference: Text = ""
    sender: SenderTitle = None
    is_return: IsReturn = False


class Approval(RequestBody):
    price: Amount = Field(description="The package's `price`.")

    @property
    def amount(self) -> Decimal:
        return Decimal(self.price)


class StoredPackage(BaseModel):
    id: int
    reference: str
    recipient: Address
    weight_g: int | None = Field(description="Null for a batch's row whose weight could not be read.")
    length_mm: int | None
    width_mm: int | None
    height_mm: int | None
    service: str = Field(description="The one that was bought; until then, the one asked for.")
    customs: dict[str, Any] | None = Field(description="As sent. A batch's bad row may have gaps.")
    items: list[Item]
    metadata: dict[str, str]
    options: dict[str, Any] = Field(description="Those that are set, with the sender's tax numbers that were sent.")
    allow_duplicate: bool
    sender: str
    invoice_number: str
    notes: list[str]
    is_return: bool
    piece: int = Field(description="Which box it is, of `pieces`.")
    pieces: int
    boxes: list[int] = Field(description="The ids of the packages that were registered as one, in order.")
    status: Status
    cancel_requested: bool = Field(description="It is cancelled, or voided, once its purchase is settled.")
    attempts: int = Field(description="Calls made for its label.")
    provider: str | None = Field(description="Who has the label now.")
    carrier: str | None
    tracking_number: str | None
    tracking_url: str | None = Field(description="A page for the buyer: the provider's, or a well-known carrier's.")
    price: Decimal | None = Field(description="What the label cost, or the price that waits for approval.")
    currency: str | None
    pay_on_use: bool = Field(description="A return whose `price` is charged only once the carrier scans it.")
    has_forms: bool = Field(description="Customs forms must travel with it: get them from `forms.pdf`.")
    test: bool = Field(description="Bought on a test account.")
    reason: str | None = Field(description="Why it is not ready, in words.")
    reason_code: str | None
    next_attempt_at: datetime | None
    ticket_code: str = Field(description="The barcode of its box ticket.")
    warning: str | None = Field(
        description="`cancelled_after_label` or `changed_after_label`: void it, or call `ship-anyway`."
    )
    order: int | None
    replacement_for: int | None = Field(description="The lost or damaged parcel that it makes up for.")
    batch: int | None
    row: int | None
    handover: int | None
    problems: dict[str, str] = Field(description="Why a batch's row has no label, by field.")
    created_at: datetime
    printed_at: datetime | None
    shipped_at: datetime | None = Field(description="When the handover that it is on was closed.")

    @classmethod
    def of(cls, package: Package) -> Self:
        label = package.label
        explanation = explain_status(package)
        priced = label if label and label.price is not None and (label.is_bought or label.awaits_approval) else None
        shipment = label.frozen_shipment if label else {}
        return cls(
            id=package.pk,
            reference=package.reference,
            recipient=Address.model_construct(**package.recipient_fields),
            weight_g=package.weight_g,
            length_mm=package.length_mm,
            width_mm=package.width_mm,
            height_mm=package.height_mm,
            service=(label and label.service) or package.service,
            customs=package.customs and package.customs.to_json(),
            items=package.items,
            metadata=package.metadata,
            options=package.options.to_json() if package.options else {},
            allow_duplicate=package.allow_duplicate,
            sender=package.sender.title,
            invoice_number=shipment.get("invoice_number", ""),
            notes=shipment.get("notes", []),
            is_return=package.is_return,
            piece=package.piece,
            pieces=package.pieces,
            boxes=list(package.boxes.values_list("pk", flat=True)) if package.consignment else [package.pk],
            status=Status(package.status),
            cancel_requested=bool(label and label.cancel_requested),
            attempts=label.attempt_count if label else 0,
            provider=label.provider.name if label else None,
            carrier=(label and label.carrier) or None,
            tracking_number=(label and label.tracking_number) or None,
            tracking_url=(label and label.tracking_link) or None,
            price=priced.price if priced else None,
            pay_on_use=bool(priced and priced.pay_on_use),
            currency=priced.currency if priced else None,
            has_forms=bool(label and label.has_forms),
            test=bool(label and label.test),
            reason=explanation.text or None,
            reason_code=explanation.code or None,
            next_attempt_at=explanation.next_attempt_at,
            ticket_code=package.ticket_code,
            warning=package.warning or None,
            order=package.order_id,
            replacement_for=package.replacement_for_id,
            batch=package.batch_id,
            row=package.row,
            handover=package.loaded.handover_id if package.loaded_at else None,
            problems=package.problems,
            created_at=package.created_at,
            printed_at=package.printed_at,
            shipped_at=package.shipped_at,
        )


class PackageList(BaseModel):
    items: list[StoredPackage]
    count: int = Field(description="How many match, whatever the limit and offset.")
    next_updated_since: datetime | None = Field(description="With `updated_since`: the one to send in the next poll.")
