from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from packages_app.models import BoxPreset, Order, Package
from packages_app.orders import actions
from packages_app.orders.updating import refresh_later
from tests.packages_app.orders.queue.pages import act, form_of, listed, said
from tests.packages_app.orders.samples import buy, order_for

pytestmark = pytest.mark.usefixtures("house", "sender")


def test_each_tab_holds_its_orders(operator):
    _ready, _unweighed = order_for("READY"), order_for("BAD", weight_g=None)
    actions.hold([order_for("HELD").pk])
    actions.cancel([order_for("GONE").pk])
    buy(order_for("BOUGHT"))

    assert listed(operator) == ["READY", "BAD"]
    for tab, reference in {"problems": "BAD", "on_hold": "HELD", "cancelled": "GONE", "labelled": "BOUGHT"}.items():
        assert listed(operator, status=tab) == [reference]
    assert listed(operator, status="all") == ["BOUGHT", "GONE", "HELD", "BAD", "READY"]
    assert "1 with a problem stays in the queue" in operator.get("/orders/").text
    for tab in ("open", "problems", "cancelled", "all"):
        tabs = operator.get("/orders/", {"status": tab}).context["tabs"]
        assert {each.name: each.count for each in tabs if each.count} == {"open": 2, "problems": 1, "on_hold": 1}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"q": "king"}, ["99"]),
        ({"q": "munoz jose"}, ["100"]),
        ({"q": "#0099"}, ["99"]),
        ({"q": "mug-1"}, ["100"]),
        ({"q": "%"}, []),
        ({"only": "due"}, ["99"]),
        ({"only": "no_weight"}, ["7"]),
        ({"only": "combinable"}, []),
        ({"source": "api"}, []),
        ({"sort": "number"}, ["7", "99", "100"]),
        ({"sort": "-number"}, ["100", "99", "7"]),
        ({"sort": "-age"}, ["7", "99", "100"]),
        ({"sort": "-ship_by"}, ["99", "100", "7"]),
        ({"sort": "weight"}, ["99", "100", "7"]),
        ({"sort": "-weight"}, ["100", "99", "7"]),
        ({"sort": "x", "box": "9" * 30, "page": "9" * 15, "q": "\0", "status": "?"}, ["100", "99", "7"]),
    ],
)
def test_search_filters_and_sort(operator, query, expected):
    order_for("100", name="José Muñoz", weight_g=900, items=[{"sku": "MUG-1"}])
    order_for("99", name="Dr. Martin King Jr.", weight_g=100, ship_by=date(2020, 1, 1).isoformat())
    order_for("7", weight_g=None)
    assert listed(operator, **query) == expected


def test_old_finished_orders_are_still_found_by_number_or_name(operator, monkeypatch):
    monkeypatch.setattr("packages_app.orders.queue.listing.RECENT_FINISHED", 2)
    actions.cancel([order_for("A", name="Zelda Oldest").pk, order_for("B").pk, order_for("C").pk])
    order_for("OPEN")

    assert listed(operator, status="all") == ["OPEN", "C", "B"]
    assert "Older finished orders are not listed" in operator.get("/orders/?status=cancelled").text
    assert listed(operator, status="all", q="a") == ["OPEN", "C", "B", "A"]
    assert listed(operator, status="all", q="a", sort="number") == ["A", "B", "C", "OPEN"]
    assert listed(operator, status="all", q="a", sort="-recipient") == ["A", "OPEN", "C", "B"]
    assert listed(operator, status="cancelled", q="zelda") == ["A"]


def test_only_orders_to_one_address_are_marked_as_combinable(operator):
    order_for("A"), order_for("B"), order_for("C", street2="Apt 9"), order_for("D", name="Someone Else")
    assert [row.could_combine for row in operator.get("/orders/").context["rows"]] == [True, True, False, False]
    assert listed(operator, only="combinable") == ["A", "B", "C"]


def test_a_warning_is_shown_and_can_be_filtered_for(operator):
    buy(order_for("A"), order_for("B"))
    Package.objects.filter(reference="B").update(warning="cancelled_after_label")
    [row] = operator.get("/orders/?status=all&only=warning").context["rows"]
    assert (row.order.reference, bool(row.warning)) == ("B", True)


def test_a_stale_order_is_worked_out_before_it_is_shown(operator):
    order_for("A")
    Order.objects.update(weight_g=1)
    refresh_later()
    assert operator.get("/orders/").context["rows"][0].order.weight_g == 1500


def test_more_rows_take_no_more_queries(operator):
    def queries_after(numbers):
        for number in numbers:
            order_for(f"A{number}"), order_for(f"B{number}", weight_g=None), buy(order_for(f"C{number}"))
        operator.get("/orders/")
        with CaptureQueriesContext(connection) as queries:
            operator.get("/orders/?status=all")
        return len(queries)

    assert queries_after([1]) == queries_after([2, 3, 4])


def test_new_orders_are_announced(operator):
    newest = order_for("A").pk
    assert operator.get(f"/orders/arrivals/?newest={newest}").text == ""
    order_for("B")
    assert "Show 1 new order" in operator.get(f"/orders/arrivals/?newest={newest}").text


def test_details_are_set_on_the_selected_orders_and_taken_back(operator):
    chosen, other = order_for("A"), order_for("B")
    box = BoxPreset.objects.create(name="Small", length_mm=100, width_mm=100, height_mm=100)
    assert said(act(operator, "weight", chosen, weight="2 lb")) == "Changed 1 order."
    act(operator, "box", chosen, box=box.pk)
    act(operator, "service", chosen, service="Ground")
    other.refresh_from_db()
    assert (chosen.weight_g, chosen.box, chosen.service, other.edits) == (907, box, "Ground", {})
    act(operator, "box", chosen)
    assert chosen.box is None


def test_an_unreadable_weight_keeps_the_selection_and_the_text(operator):
    order, _other = order_for("A"), order_for("B")
    again = act(operator, "weight", order, weight="heavy")
    assert 'value="heavy"' in again.text
    operator.post("/orders/selected/weight/", form_of(again) | {"everything": "", "weight": "1 kg"})
    assert list(Order.objects.order_by("pk").values_list("weight_g", flat=True)) == [1000, 1500]


def test_statuses_change_and_the_page_says_what_was_left(operator):
    first, second = order_for("A"), order_for("B")
    act(operator, "hold", first)
    assert "Released 1 order. 1 order was left as it is" in said(act(operator, "release", first, second))
    act(operator, "cancel", first)
    assert first.status == "cancelled"
    act(operator, "reopen", first)
    act(operator, "combine", first, second)
    assert listed(operator) == ["A"]


def test_a_page_can_be_selected_without_a_script(operator, monkeypatch):
    monkeypatch.setattr("packages_app.orders.queue.views.PAGE_SIZE", 2)
    order_for("A"), order_for("B"), order_for("C")
    act(operator, "hold", whole_page="on")
    assert listed(operator) == ["A"]


def test_nothing_is_done_without_a_selection(operator):
    order = order_for("A")
    assert said(act(operator, "cancel")) == "Select some orders first."
    assert "out of date" in said(act(operator, "cancel", order, shown="x"))
    assert order.status == "open"
