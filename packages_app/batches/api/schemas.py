"""The request and response bodies of the batch API."""

from datetime import datetime
from typing import Annotated, Any, Self

from django.db.models import F
from pydantic import BaseModel, ConfigDict, Field

from labels.items import Item
from labels.models import Status
from labels.money import Money
from labels.shipment import Customs, Shipment
from packages_app.api.schemas import RequestBody
from packages_app.batches.costs import cost_of
from packages_app.batches.progress import progress_of
from packages_app.imports import MAX_ROWS
from packages_app.models import Batch, Package
from packages_app.orders.api.schemas import Service
from packages_app.orders.resolving.resolver import ResolvedOrder
from packages_app.packages.api.schemas import EXAMPLE, Address, SenderTitle, Text


class NewBatch(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"packages": [EXAMPLE]}]})

    title: Text | None = None
    sender: SenderTitle = None
    provider: Text | None = Field(None, description="A provider's name. Without it, the default one.")
    service: Service = Field(None, description="A name, `cheapest` or `fastest`, for rows that have none of their own.")
    packages: Annotated[list[Any], Field(min_length=1, max_length=MAX_ROWS)] | None = Field(
        None, description="Each a single box, as for `POST /packages`. An invalid one stops no other."
    )
    orders: Annotated[list[Annotated[int, Field(gt=0, lt=2**63)]], Field(min_length=1, max_length=MAX_ROWS)] | None = (
        Field(
            None, description="Instead of `packages`: the ids of orders. Those that are not open and valid are skipped."
        )
    )


class Skipped(BaseModel):
    row: int
    reference: str
    reason: str
    package_id: int | None = Field(default=None, description="The package that it repeats.")
    order_id: int | None = Field(default=None, description="The order that was not bought.")


class StoredBatch(BaseModel):
    id: int
    title: str
    total: int = Field(description="Its packages. Skipped rows are not counted.")
    counts: dict[str, int] = Field(description="By status.")
    cost: list[Money] = Field(description="Of the labels bought and not voided, by currency.")
    cost_unknown: int = Field(description="Labels whose provider gave no price, so that `cost` lacks them.")
    stopped: list[int] = Field(description="Its packages with a `warning`, which are not printed with the others.")
    with_forms: int = Field(description="Ready labels with customs forms, which `forms.pdf` holds.")
    skipped: list[Skipped]
    created_at: datetime

    @classmethod
    def of(cls, batch: Batch) -> Self:
        progress, cost = progress_of(batch), cost_of(batch)
        skipped = batch.skipped.values("row", "reference", "reason", "order_id", package_id=F("earlier"))
        return cls(
            id=batch.pk,
            title=batch.title,
            total=progress.total,
            counts=progress.counts,
            cost=cost.bought,
            cost_unknown=cost.unknown,
            stopped=list(Package.objects.stopped().filter(batch=batch).order_by("pk").values_list("pk", flat=True)),
            with_forms=batch.packages.filter(status=Status.READY, label__has_forms=True).count(),
            skipped=[Skipped(**row) for row in skipped],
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
    def of(cls, row: int, order: ResolvedOrder, shipment: Shipment) -> Self:
        fields = shipment.to_json()
        fields["recipient"] = Address.model_construct(
            **fields["recipient"] | {"country": shipment.recipient.country or None}
        )
        return cls(row=row, shipping_method=order.details.shipping_method, items=order.items, **fields)


class Problem(BaseModel):
    row: int
    field: str
    message: str


class Preview(BaseModel):
    packages: list[PreviewedPackage]
    problems: list[Problem]
    skipped: list[Skipped] = Field(
        description="Already registered, on hold, or shipped, cancelled or refunded in the shop."
    )
