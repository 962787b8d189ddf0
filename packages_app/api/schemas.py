"""The parts of requests and replies that are the same in every feature's calls."""

from ninja import P, QueryEx
from pydantic import BaseModel, ConfigDict

Limit = QueryEx[int, P(ge=1, le=1000)]
Offset = QueryEx[int, P(ge=0, le=10_000_000)]
PDF_RESPONSE = {
    200: {"description": "The PDF", "content": {"application/pdf": {"schema": {"type": "string", "format": "binary"}}}}
}


class RequestBody(BaseModel):
    """A wrong type or an unknown field is refused, so that a mistake never passes as something else."""

    model_config = ConfigDict(strict=True, extra="forbid")
