"""The requests and replies of the handover calls."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from labels.chunking import ROWS_PER_TRANSACTION
from labels.models import Manifest
from packages_app.api.schemas import RequestBody
from packages_app.models import Handover


class NewHandover(RequestBody):
    name: str = Field(max_length=100)
    carrier: str = Field("", max_length=100, description="As in a package's `carrier`. Empty: any carrier.")


class StoredHandover(BaseModel):
    id: int
    name: str
    carrier: str | None
    status: Literal["open", "closed"]
    count: int = Field(description="Of its boxes. `GET /packages?handover=` lists them.")
    created_at: datetime
    closed_at: datetime | None

    @classmethod
    def of(cls, handover: Handover) -> Self:
        return cls(
            id=handover.pk,
            name=handover.name,
            carrier=handover.carrier or None,
            status="closed" if handover.closed_at else "open",
            count=handover.count,
            created_at=handover.created_at,
            closed_at=handover.closed_at,
        )


class HandoverList(BaseModel):
    items: list[StoredHandover]
    count: int


class Boxes(RequestBody):
    packages: list[Annotated[int, Field(ge=0, le=2**62)]] = Field(min_length=1, max_length=ROWS_PER_TRANSACTION)


class RefusedBox(BaseModel):
    package_id: int
    reason: str


class Loaded(BaseModel):
    handover: StoredHandover
    refused: list[RefusedBox] = Field(description="These are not on it. All the others are.")


class StoredManifest(BaseModel):
    id: int
    provider: str
    carrier: str
    ship_date: date
    count: int = Field(description="Of its labels.")
    test: bool
    status: Manifest.State
    error: str | None = Field(description="Why it failed, or why the last try did.")

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        return cls(
            id=manifest.pk,
            provider=manifest.provider.name,
            carrier=manifest.carrier,
            ship_date=manifest.ship_date,
            count=manifest.count,
            test=manifest.test,
            status=Manifest.State(manifest.state),
            error=manifest.last_error or None,
        )


class ManifestList(BaseModel):
    items: list[StoredManifest]
