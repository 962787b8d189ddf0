"""The JSON body of `POST /orders`, and the incoming orders that it describes."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any

from pydantic import AwareDatetime, ConfigDict, Field

from labels.models import Provider
from packages_app.api.schemas import RequestBody
from packages_app.imports import MAX_ROWS, SourceState
from packages_app.models import BoxPreset, Sender
from packages_app.models.order_details import OrderDetails
from packages_app.orders.api.schemas import Service
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.packages.api.schemas import (
    EXAMPLE,
    Address,
    Customs,
    Items,
    Metadata,
    Options,
    Price,
    Text,
    Weight,
    cleaned_json,
)
from packages_app.validation import MAX_LENGTH_MM, Invalid, clean_text

KEY_PREFIX = "api:"  # Keeps a caller's ids apart from those of other sources.
YEARS = range(1970, 3000)
MAX_PROBLEMS = 50

Length = Annotated[int, Field(gt=0, le=MAX_LENGTH_MM)] | None


class OrderBox(RequestBody):
    weight_g: Weight = Field(None, description="Packed, with the box.")
    length_mm: Length = None
    width_mm: Length = None
    height_mm: Length = None
    customs: Customs | None = Field(None, description="Without it, an order in one box is declared from its items.")


class NewOrder(OrderBox):
    source_key: Annotated[str, Field(min_length=1, max_length=190)] | None = Field(
        None, description="Your own id for it, never reused. Sending it again replaces what you sent before."
    )
    state: SourceState = Field(SourceState.TO_SHIP, strict=False)
    reference: Text | None = Field(None, description="The order's number.")
    recipient: Address
    items: Items = None
    metadata: Metadata = None
    contents_weight_g: Weight = Field(None, description="Of all its items, without the box.")
    box: Text | None = Field(None, description="A box preset's name.")
    more_boxes: list[OrderBox] | None = Field(None, max_length=29)
    shipping_method: Text | None = Field(None, description="What the buyer chose.")
    service: Service = Field(None, description="A name, `cheapest` or `fastest`.")
    provider: Text | None = Field(None, description="A provider's name.")
    sender: Text | None = Field(None, description="A sender's title.")
    options: Options | None = Field(None, description="Those that are left out follow the rules.")
    residential: bool | None = Field(None, description="Without it, an address with no company is taken for a home.")
    note: Text | None = None
    gift_message: Text | None = None
    tags: list[Text] | None = Field(None, max_length=250)
    ordered_at: Annotated[AwareDatetime, Field(strict=False)] | None = None
    ship_by: Annotated[date, Field(strict=False)] | None = None
    value: Price | None = None
    invoice_key: Text | None = None
    allow_duplicate: bool = Field(False, description="It repeats no other order, however much it looks like one.")


class NewOrders(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"orders": [EXAMPLE]}]})

    orders: list[NewOrder] = Field(min_length=1, max_length=MAX_ROWS)


def incoming_orders(body: NewOrders) -> list[IncomingOrder]:
    """Raises Invalid, naming the fields at fault, unless every order can be stored."""
    ids_by_name: dict[str, Mapping[str, int]] = {
        "provider": dict(Provider.objects.in_use().values_list("name", "pk")),
        "sender": dict(Sender.objects.values_list("title", "pk")),
        "box": dict(BoxPreset.objects.values_list("name", "pk")),
    }
    orders, problems, first_with_key = [], dict[str, str](), dict[str, int]()
    for index, sent in enumerate(body.orders):
        found = _problems(sent, ids_by_name)
        if sent.source_key and first_with_key.setdefault(sent.source_key, index) != index:
            found["source_key"] = f"orders.{first_with_key[sent.source_key]} has the same one."
        problems |= {f"orders.{index}.{name}": message for name, message in found.items()}
        if len(problems) >= MAX_PROBLEMS:
            break
        if not problems:
            orders.append(
                IncomingOrder(
                    details=_details(sent, ids_by_name),
                    state=sent.state,
                    row=index + 1,
                    source_key=KEY_PREFIX + sent.source_key if sent.source_key else "",
                    allow_duplicate=sent.allow_duplicate,
                )
            )
    if problems:
        raise Invalid(problems)
    return orders


def _problems(sent: NewOrder, ids_by_name: Mapping[str, Mapping[str, int]]) -> dict[str, str]:
    problems = {
        field: f"There is no such {field}. There are: {', '.join(ids) or 'none'}."
        for field, ids in ids_by_name.items()
        if (name := getattr(sent, field)) and name not in ids
    }
    for field in ("ordered_at", "ship_by"):
        if (moment := getattr(sent, field)) and moment.year not in YEARS:
            problems[field] = f"Give a year from {YEARS[0]} to {YEARS[-1]}."
    if sent.source_key and sent.source_key != clean_text(sent.source_key):
        problems["source_key"] = "Leave out invisible characters and extra spaces."
    if sent.allow_duplicate and not sent.source_key:
        problems["allow_duplicate"] = "Give a `source_key` too, so that a repeat of this request makes no third order."
    return problems


def _details(sent: NewOrder, ids_by_name: Mapping[str, Mapping[str, int]]) -> OrderDetails:
    values: dict[str, Any] = sent.model_dump(exclude_none=True, exclude={"source_key", "state", "allow_duplicate"})
    values |= values.pop("options", {})
    values["extra_boxes"] = values.pop("more_boxes", [])
    for field, ids in ids_by_name.items():
        values[f"{field}_id"] = ids.get(values.pop(field, ""))
    values = cleaned_json(values) | {"metadata": sent.metadata or {}}
    for field in ("note", "gift_message"):  # These keep their line breaks.
        values[field] = "\n".join(map(clean_text, (getattr(sent, field) or "").splitlines())).strip()
    return OrderDetails.from_json(values)
