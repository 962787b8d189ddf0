"""The request and response bodies of the order API."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from packages_app.packages.api.schemas import SenderTitle, Text
from packages_app.validation import MAX_LENGTHS, MAX_WEIGHT_G

Service = Annotated[str, Field(max_length=MAX_LENGTHS["service"])] | None


class OrderFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: bytes = Field(b"", description="CSV, TSV, XLSX, XLS or ODS.", json_schema_extra={"format": "binary"})
    sender: SenderTitle = None
    provider: Text | None = None
    service: Service = Field(None, description="A name, `cheapest` or `fastest`, for rows that have none of their own.")
    default_weight_g: Annotated[int, Field(gt=0, le=MAX_WEIGHT_G)] | None = Field(
        None, description="For orders that have no weight."
    )
    default_country: Text = Field("", description="For orders whose country nothing else gives.")
    default_currency: Annotated[str, Field(pattern="^([A-Z]{3}|)$")] = Field("", description="For customs values.")
    weight_unit: Annotated[str, Field(pattern="^(g|kg|oz|lb|)$")] = Field("", description="Where the file has none.")
    length_unit: Annotated[str, Field(pattern="^(mm|cm|in|)$")] = ""
