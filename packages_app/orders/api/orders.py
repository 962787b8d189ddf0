"""The order calls. None of them buys a label."""

from collections import Counter
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import P, QueryEx, Router
from ninja.decorators import decorate_view

from labels.purchase.actions import NotPossible
from packages_app import imports
from packages_app.api.errors import body_limit
from packages_app.api.schemas import Error, Limit, Offset
from packages_app.models import Order, OrderReason, OrderStatus, Shop
from packages_app.models.order import API, FILE, IN_QUEUE, reference_key
from packages_app.orders import actions
from packages_app.orders.api import order_input
from packages_app.orders.api.new_orders import NewOrders, incoming_orders
from packages_app.orders.api.schemas import OrderFile
from packages_app.orders.api.stored_orders import OrderList, ReceivedOrder, ReceivedOrders, StoredOrder, stored_orders
from packages_app.orders.following import follow_ups
from packages_app.orders.intake.receiving import receive
from packages_app.validation import Invalid, clean_text

MAX_BODY_BYTES = imports.MAX_BYTES + 64 * 1024  # Room for the form around the file.
# A file's defaults for a purchase are not kept with its orders, so this call refuses them.
ONLY_FOR_BUYING = ("provider", "sender", "service", "default_weight_g")
ACTION_REPLIES: dict[Any, Any] = {200: StoredOrder, frozenset({401, 404, 409}): Error}

router = Router(tags=["Orders"])


def _request_body() -> dict[str, Any]:
    form: dict[str, Any] = OrderFile.model_json_schema() | {"required": ["file"]}
    form["properties"] = {name: each for name, each in form["properties"].items() if name not in ONLY_FOR_BUYING}
    # Ninja lists only the models that it reads itself, so the nested ones are referred to where they stand.
    here = "#/paths/~1api~1v1~1orders/post/requestBody/content/application~1json/schema"
    listed = NewOrders.model_json_schema(ref_template=here + "/$defs/{model}")
    content = {"application/json": {"schema": listed}, "multipart/form-data": {"schema": form}}
    return {"requestBody": {"required": True, "content": content}}


@router.post(
    "/orders",
    summary="Make or update orders",
    operation_id="send_orders",
    response={200: ReceivedOrders, frozenset({400, 401, 413, 422}): Error},
    openapi_extra=_request_body(),
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def send_orders(request: HttpRequest) -> HttpResponse:
    """Buys nothing. Sending the same orders again changes nothing, so a request is safe to repeat."""
    results = []
    if request.content_type == "multipart/form-data":
        if refused := [name for name in ONLY_FOR_BUYING if request.POST.get(name)]:
            raise Invalid(dict.fromkeys(refused, "This is only for buying. Give it to `POST /batches`."))
        sent = order_input.read_file(request)
        received = receive(sent.orders, FILE)
        results = [
            ReceivedOrder(row=each.row, reference=each.reference, outcome="skipped", reason=str(each.reason))
            for each in sent.skipped
        ]
    else:
        received = receive(incoming_orders(order_input.read_json(request, NewOrders)), API)
    results = sorted([*results, *map(ReceivedOrder.of, received)], key=lambda each: each.row)
    reply = ReceivedOrders(items=results, counts=Counter(str(each.outcome) for each in results))
    return HttpResponse(reply.model_dump_json(), content_type="application/json")


@router.get(
    "/orders",
    summary="List orders",
    operation_id="list_orders",
    response={200: OrderList, frozenset({401, 422}): Error},
)
def list_orders(
    request: HttpRequest,
    status: OrderStatus | None = None,
    shop: QueryEx[str | None, P(max_length=1000, description="A shop's name.")] = None,
    reference: QueryEx[str | None, P(max_length=1000, description="Whole; case, `#` and leading zeros aside.")] = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> HttpResponse:
    """Oldest first, so that new orders never shift a page."""
    if shop:
        named = Shop.objects.filter(name=shop).only("pk").first()
        matching = named.orders(status) if named else Order.objects.none()
    else:
        matching = Order.objects.filter(status=status) if status else Order.objects.all()
    if reference is not None:
        # Given the ids, the planner does not read every order of that shop or status.
        same = Order.objects.filter(match_reference=reference_key(reference))
        matching = matching.filter(pk__in=same.values("pk"))
    page = Order.objects.filter(pk__in=matching.order_by("pk").values("pk")[offset : offset + limit]).order_by("pk")
    _refresh_stale(page)
    reply = OrderList(items=stored_orders(page), count=matching.count())
    return HttpResponse(reply.model_dump_json(), content_type="application/json")


@router.get(
    "/orders/{int:id}",
    summary="Get an order",
    operation_id="get_order",
    response={200: StoredOrder, frozenset({401, 404}): Error},
)
def get_order(request: HttpRequest, id: int) -> StoredOrder:
    found = Order.objects.filter(pk=get_object_or_404(Order.objects.only("pk"), pk=id).pk)
    _refresh_stale(found)
    return stored_orders(found)[0]


@router.post("/orders/{int:id}/hold", summary="Hold an order", operation_id="hold_order", response=ACTION_REPLIES)
def hold_order(
    request: HttpRequest, id: int, note: QueryEx[str, P(max_length=200, description="Why, for the packers.")] = ""
) -> StoredOrder:
    """An open order is not bought until it is released."""
    order = get_order(request, id)
    if (order.status, order.reason_code) == (OrderStatus.ON_HOLD, OrderReason.PERSON):
        return order
    return _after(request, id, changed=actions.hold([id], clean_text(note)))


@router.post(
    "/orders/{int:id}/release", summary="Release an order", operation_id="release_order", response=ACTION_REPLIES
)
def release_order(request: HttpRequest, id: int) -> StoredOrder:
    """Ends the hold that `reason_code` names. If another applies too, the reply shows that one."""
    order = get_order(request, id)
    return order if order.status == OrderStatus.OPEN else _after(request, id, changed=actions.release([id]))


@router.post("/orders/{int:id}/cancel", summary="Cancel an order", operation_id="cancel_order", response=ACTION_REPLIES)
def cancel_order(request: HttpRequest, id: int) -> StoredOrder:
    """For an order that has no label. Otherwise cancel or void its packages first."""
    order = get_order(request, id)
    return order if order.status == OrderStatus.CANCELLED else _after(request, id, changed=actions.cancel([id]))


def _after(request: HttpRequest, order_id: int, *, changed: int) -> StoredOrder:
    order = get_order(request, order_id)
    if not changed:
        raise NotPossible(order.reason or "The order changed meanwhile. Try again.")
    return order


def _refresh_stale(orders: QuerySet[Order]) -> None:
    found = orders.values_list("pk", "status", "follow_up_at", "combined_into")
    follow_ups.refresh([pk for pk, status, is_stale, lead in found if is_stale and status in IN_QUEUE and not lead])
