"""Shopify's replies, as typed values."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

T = TypeVar("T")
Text = Annotated[str, BeforeValidator(lambda value: value or "")]


def _at(*path: str, **options: Any) -> Any:
    return Field(validation_alias=AliasPath(*path), **options)


def number_in(global_id: str) -> int:
    """`gid://shopify/Order/12` gives 12."""
    return int(global_id.rpartition("/")[2])


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Page(Shape, Generic[T]):
    nodes: list[T]
    has_next: bool = _at("pageInfo", "hasNextPage")
    cursor: str | None = _at("pageInfo", "endCursor")


class NextPage(Shape, Generic[T]):
    page: Page[T] = _at("parent", "page")


class Node(Shape):
    id: str


class Weight(Shape):
    value: Decimal
    unit: Literal["GRAMS", "KILOGRAMS", "OUNCES", "POUNDS"]


class Price(Shape):
    amount: Decimal
    currency_code: str


class Line(Node):
    sku: Text
    product_title: str
    variant_title: Text
    remaining_quantity: int
    requires_shipping: bool
    weight: Weight | None
    order_line_id: str = _at("lineItem", "id")  # It outlives the fulfillment order, unlike `id`.
    price: Price = _at("lineItem", "discountedUnitPriceAfterAllDiscountsSet", "shopMoney")


class Action(Shape):
    action: str


class FulfillmentOrder(Node):
    status: str
    fulfill_by: datetime | None
    supported_actions: list[Action]
    method_type: str = _at("deliveryMethod", "methodType", default="SHIPPING")
    method_name: Text = _at("deliveryMethod", "presentedName", default="")
    location_name: str = _at("assignedLocation", "name")
    location_id: str = _at("assignedLocation", "location", "id", default="0")  # A location can be deleted.
    line_items: Page[Line]


class Tracking(Shape):
    company: Text
    number: Text
    url: Text


class Fulfillment(Node):
    status: str
    created_at: datetime
    updated_at: datetime
    requires_shipping: bool
    location_id: str = _at("location", "id", default="0")
    tracking_info: list[Tracking]

    @property
    def stands(self) -> bool:
        """A cancelled one keeps its tracking numbers."""
        return self.status not in ("CANCELLED", "ERROR", "FAILURE")

    def stood_at(self, moment: datetime) -> bool:
        """Shopify gives no time of cancellation, which is the last change that one has."""
        return self.stands or self.updated_at > moment

    @property
    def numbers(self) -> set[str]:
        return {each.number for each in self.tracking_info}


class MailingAddress(Shape):
    name: Text
    company: Text
    address1: Text
    address2: Text
    city: Text
    province_code: Text
    zip: Text
    country: Text = _at("countryCodeV2")
    phone: Text


class LocalizedField(Shape):
    key: str
    value: str


class Order(Node):
    name: str
    test: bool
    note: Text
    tags: list[str]
    email: Text
    phone: Text
    created_at: datetime
    cancelled_at: datetime | None
    display_financial_status: Text
    payment_gateway_names: list[str]
    recommendation: str = _at("risk", "recommendation")
    shipping_address: MailingAddress | None
    localized_fields: list[LocalizedField] = _at("localizedFields", "nodes")
    fulfillments: list[Fulfillment]
    fulfillment_orders: Page[FulfillmentOrder]


class Orders(Shape):
    nodes: list[Order | None]


class Work(Shape):
    order_id: str


class OpenWork(Shape):
    fulfillment_orders: Page[Work]


class LatestOrders(Shape):
    orders: list[Node] = _at("orders", "nodes")


class Change(Node):
    model_config = ConfigDict(frozen=True)

    updated_at: datetime


class LatestChanges(Shape):
    orders: list[Change] = _at("orders", "nodes")


class Scope(Shape):
    handle: str


class ShopInfo(Shape):
    name: str = _at("shop", "name")
    scopes: list[Scope] = _at("currentAppInstallation", "accessScopes")


class Error(Shape):
    message: str
    code: Text = _at("extensions", "code", default="")
    path: list[str | int] | None = None


class Written(Shape):
    fulfillment: Node | None = _at("result", "fulfillment", default=None)
    user_errors: list[Error] = _at("result", "userErrors", default=[])


class Cost(Shape):
    requested: float = _at("requestedQueryCost")
    capacity: float = _at("throttleStatus", "maximumAvailable")
    available: float = _at("throttleStatus", "currentlyAvailable")
    restore_rate: float = _at("throttleStatus", "restoreRate", gt=0)

    def seconds_until(self, points: float) -> float:
        return max(0, min(points, self.capacity) - self.available) / self.restore_rate


class Envelope(Shape):
    data: dict[str, Any] | None = None
    errors: list[Error] = []
    cost: Cost | None = _at("extensions", "cost", default=None)


class Token(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float
