"""The parts of requests and replies that are the same in every feature's calls."""

from typing import Annotated

from ninja import P, QueryEx
from ninja.params import models as params
from pydantic import BaseModel, ConfigDict, Field

from labels.purchase.waiting import WAIT_S

MAX_WAIT_S = 30  # A wait holds one of the server's threads.

Wait = Annotated[float, params.Query(WAIT_S, ge=0, le=MAX_WAIT_S, description="Seconds to wait for the labels.")]
IdempotencyHeader = Annotated[
    str | None,
    params.Header(None, alias="Idempotency-Key", max_length=255, description="A repeat gives the same result."),
]
Limit = QueryEx[int, P(ge=1, le=1000)]
Offset = QueryEx[int, P(ge=0, le=10_000_000)]
PDF_RESPONSE = {
    200: {"description": "The PDF", "content": {"application/pdf": {"schema": {"type": "string", "format": "binary"}}}}
}


class RequestBody(BaseModel):
    """A wrong type or an unknown field is refused, so that a mistake never passes as something else."""

    model_config = ConfigDict(strict=True, extra="forbid")


class Error(BaseModel):
    code: str
    message: str
    fields: dict[str, str] = Field(description="What is wrong with each field, such as `recipient.postal_code`.")
    package_id: int | None = Field(None, description="The earlier package, or the replacement that already exists.")
    tracking_number: str | None = Field(None, description="With `duplicate`, if a restore lost the earlier package.")
