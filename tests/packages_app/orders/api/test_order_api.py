import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from packages_app.models import BoxPreset, Order, Product, Rule, Shop
from packages_app.orders.updating import refresh_later
from tests.packages_app.batches.api_calls import upload
from tests.packages_app.samples import RECIPIENT
from tests.support.query_plans import plan_of

pytestmark = pytest.mark.usefixtures("house")


def order(reference="SO-1", **values):
    return {"reference": reference, "recipient": RECIPIENT, "weight_g": 500} | values


def post(api, path, body=None):
    return api.post(f"/api/v1/{path}", body or {}, "application/json")


def send(api, *orders):
    return post(api, "orders", {"orders": orders}).json()["items"]


def get(api, pk):
    return api.get(f"/api/v1/orders/{pk}").json()


def test_an_order_keeps_its_details_is_weighed_from_products_and_buys_nothing(api):
    Product.objects.create(sku="MUG", name="Mug", weight_g=300)
    BoxPreset.objects.create(name="Cube", length_mm=100, width_mm=100, height_mm=100, weight_g=50)
    kept = {
        "source_key": "77",
        "box": "Cube",
        "gift_message": "Happy\nbirthday",
        "tags": ["vip"],
        "ship_by": "2027-01-09",
        "ordered_at": "2027-01-02T10:00:00Z",
        "value": {"amount": "25.00", "currency": "USD"},
    }
    [sent] = send(api, order(weight_g=None, items=[{"sku": "MUG", "quantity": 2}], **kept))

    stored = get(api, sent["id"])
    assert (sent["outcome"], sent["status"], sent["problems"]) == ("new", "open", {})
    assert {name: stored[name] for name in kept} == kept
    assert (stored["weight_g"], stored["items"][0]["description"], stored["packages"]) == (650, "Mug", [])


def test_a_source_key_tells_a_repeat_from_a_change_and_from_another_order(api):
    [first] = send(api, order(source_key="1"))

    assert [each["outcome"] for each in send(api, order(source_key="1"), order(source_key="2"))] == ["known", "new"]
    changed, ignored = send(api, order(source_key="1", state="unpaid"), order("X", state="cancelled"))
    assert (changed["id"], changed["outcome"], changed["status"]) == (first["id"], "changed", "on_hold")
    assert (ignored["id"], ignored["outcome"]) == (None, "ignored")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("weight_g", "5"),
        ("wieght_g", 5),
        ("box", "Nope"),
        ("source_key", "1"),
        ("source_key", "a\x00"),
        ("ordered_at", "0001-01-01T00:00:00+10:00"),
        ("allow_duplicate", True),
    ],
)
def test_a_malformed_order_is_named_and_nothing_is_stored(api, field, value):
    reply = post(api, "orders", {"orders": [order(source_key="1"), order("SO-2", **{field: value})]})

    assert (reply.status_code, list(reply.json()["fields"])) == (422, [f"orders.1.{field}"])
    assert not Order.objects.exists()


def test_a_file_makes_orders_once(api):
    text = "Order,Name,Address,City,State,Zip,Country,Weight\nA,Ada Quill,90 Church St,New York,NY,10007,US,1 kg\n"

    assert [upload(api, "orders", text).json()["counts"] for _ in range(2)] == [{"new": 1}, {"known": 1}]
    assert list(upload(api, "orders", text, service="fastest").json()["fields"]) == ["service"]


def test_a_batch_buys_the_open_orders_once_and_a_later_cancellation_warns(api):
    ids = [each["id"] for each in send(api, order("A"), order("B", state="unpaid"), order("C", weight_g=None))]

    batch = post(api, "batches", {"orders": ids}).json()
    assert (batch["total"], [each["order_id"] for each in batch["skipped"]]) == (1, ids[1:])
    assert post(api, "batches", {"orders": ids}).json()["total"] == 0
    assert list(get(api, ids[2])["problems"]) == ["weight_g"]
    assert post(api, f"orders/{ids[0]}/cancel").status_code == 409

    send(api, order("A", state="cancelled"))
    bought = get(api, ids[0])
    assert (bought["status"], bought["warnings"], len(bought["packages"])) == ("labelled", ["cancelled_after_label"], 1)


def test_hold_release_and_cancel_can_be_repeated(api):
    [sent] = send(api, order())

    for action, status in (("hold?note=Call+first", "on_hold"), ("release", "open"), ("cancel", "cancelled")):
        assert [post(api, f"orders/{sent['id']}/{action}").json()["status"] for _ in range(2)] == [status] * 2
    assert post(api, f"orders/{sent['id']}/hold").status_code == 409
    assert post(api, "orders/999/hold").status_code == 404


def test_the_list_filters_and_pages_with_no_query_per_order(api):
    send(api, *(order(f"#0{number}", state="unpaid" if number % 2 else "to_ship") for number in range(1, 21)))

    def listed(**query):
        found = api.get("/api/v1/orders", query).json()
        return [each["reference"] for each in found["items"]], found["count"]

    assert listed(status="open", limit=2, offset=1) == (["#04", "#06"], 10)
    assert listed(reference="7", status="on_hold") == (["#07"], 1)
    assert listed(reference="7", status="open") == listed(shop="store") == ([], 0)
    with CaptureQueriesContext(connection) as few:
        listed(limit=2)
    with CaptureQueriesContext(connection) as many:
        listed()
    assert len(few) == len(many)


def test_an_order_follows_a_new_rule_before_the_worker_comes(api):
    [sent] = send(api, order())
    Rule.objects.create(name="All", holds=True)
    refresh_later()

    assert get(api, sent["id"])["reason_code"] == "rule"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a small table whole.")
@pytest.mark.parametrize(
    ("query", "step"),
    [
        ({"shop": "store"}, "COVERING INDEX order_source (source=? AND status=?)"),
        ({"shop": "store", "reference": "7"}, "id=?)"),
        ({"status": "shipped", "reference": "7"}, "id=?)"),
    ],
)
def test_the_list_reads_only_the_orders_that_match(api, query, step):
    Shop.objects.create(name="store", kind="woocommerce", url="https://store.example")
    with CaptureQueriesContext(connection) as queries:
        api.get("/api/v1/orders", query)
    assert step in plan_of(queries, "COUNT(*)")
