"""The request and response bodies of the batch API."""

from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from labels.items import Item
from labels.models import Status
from labels.money import Money
from labels.shipment import Customs
from packages_app.batches.costs import cost_of
from packages_app.batches.progress import progress_of
from packages_app.models import Batch
from packages_app.orders.checking import CheckedRow
from packages_app.packages.api.schemas import EXAMPLE, Address, SenderTitle, Text
from packages_app.validation import MAX_LENGTHS

Service = Annotated[str, Field(max_length=MAX_LENGTHS["service"])] | None


class NewBatch(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", json_schema_extra={"examples": [{"packages": [EXAMPLE]}]})

    title: Text | None = None
    sender: SenderTitle = None
    provider: Text | None = Field(None, description="A provider's name. Without it, the default one.")
    service: Service = Field(None, description="A name, `cheapest` or `fastest`, for rows that have none of their own.")
    packages: list[Any] = Field(
        min_length=1,
        max_length=50_000,
        description="Each a single box, as for `POST /packages`. An invalid one stops no other.",
    )


class OrderFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: bytes = Field(b"", description="CSV, TSV, XLSX, XLS or ODS.", json_schema_extra={"format": "binary"})
    sender: SenderTitle = None
    provider: Text | None = None
    service: Service = Field(None, description="A name, `cheapest` or `fastest`, for rows that have none of their own.")
    default_weight_g: Annotated[int, Field(gt=0)] | None = Field(None, description="For orders that have no weight.")
    default_country: Text = Field("", description="For orders whose country nothing else gives.")
    default_currency: Annotated[str, Field(pattern="^([A-Z]{3}|)$")] = Field("", description="For customs values.")
    weight_unit: Annotated[str, Field(pattern="^(g|kg|oz|lb|)$")] = Field("", description="Where the file has none.")
    length_unit: Annotated[str, Field(pattern="^(mm|cm|in|)$")] = ""


class Skipped(BaseModel):
    row: int
    reference: str
    reason: str
    package_id: int | None = Field(default=None, description="The package that it repeats.")


class StoredBatch(BaseModel):
    id: int
    title: str
    total: int = Field(description="Its packages. Skipped rows are not counted.")
    counts: dict[str, int] = Field(description="By status.")
    cost: list[Money] = Field(description="Of the labels bought and not voided, by currency.")
    with_forms: int = Field(description="Ready labels with customs forms, which `forms.pdf` holds.")
    skipped: list[Skipped]
    created_at: datetime

    @classmethod
    def of(cls, batch: Batch) -> Self:
        progress = progress_of(batch)
        skipped = batch.skipped.values_list("row", "reference", "reason", "earlier_id")
        return cls(
            id=batch.pk,
            title=batch.title,
            total=progress.total,
            counts=progress.counts,
            cost=cost_of(batch).bought,
            with_forms=batch.packages.filter(status=Status.READY, label__has_forms=True).count(),
            skipped=[Skipped(row=row, reference=ref, reason=why, package_id=pk) for row, ref, why, pk in skipped],
            created_at=batch.created_at,
        )


class PreviewedPackage(BaseModel):
    row: int
    reference: str
    recipient: Address
    weight_g: int | None
    length_mm: int | None
    width_mm: int | None
    height_mm: int | None
    service: str
    shipping_method: str
    items: list[Item]
    customs: Customs | None = None

    @classmethod
    def of(cls, checked: CheckedRow) -> Self:
        row, fields = checked.row, checked.shipment.to_json()
        recipient = fields["recipient"] | {"country": checked.recipient.country or None}
        fields["recipient"] = Address.model_construct(**recipient)
        return cls(row=row.number, shipping_method=row.shipping_method, items=row.items, **fields)


class Problem(BaseModel):
    row: int
    field: str
    message: str


class Preview(BaseModel):
    packages: list[PreviewedPackage]
    problems: list[Problem]
    skipped: list[Skipped] = Field(description="Already registered, or shipped, cancelled or refunded in the shop.")
