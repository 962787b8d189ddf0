import pytest

from packages_app.models import Batch, Package
from packages_app.orders import actions
from tests.packages_app.orders.queue.pages import form_of, listed, said
from tests.packages_app.orders.samples import order_for

pytestmark = pytest.mark.usefixtures("house", "sender")
EVERYTHING = {"everything": ""}


def bought():
    return list(Package.objects.order_by("batch", "row").values_list("reference", flat=True))


def test_everything_means_what_the_page_showed_on_all_its_pages(operator, monkeypatch):
    monkeypatch.setattr("packages_app.orders.queue.views.PAGE_SIZE", 1)
    _first, changed, _last = order_for("A"), order_for("CHANGED"), order_for("C")
    mended, released = order_for("MENDED", weight_g=None), order_for("RELEASED")
    actions.hold([released.pk])
    form = form_of(operator.get("/orders/"))
    actions.edit([changed.pk, mended.pk], {"weight_g": 9000})
    actions.release([released.pk])
    order_for("NEW")

    response = operator.post("/batches/buy/", form | EVERYTHING, follow=True)

    assert bought() == ["A", "C"]
    assert listed(operator, page=1) + listed(operator, page=4) == ["CHANGED", "NEW"]
    assert said(response) == "1 order has a problem, and stays in the queue."


def test_only_the_ticked_orders_are_bought_in_the_order_of_the_list(operator):
    light, _other, heavy = order_for("LIGHT", weight_g=1), order_for("OTHER"), order_for("HEAVY", weight_g=9000)
    operator.post("/batches/buy/?sort=-weight", form_of(operator.get("/orders/")) | {"order": [light.pk, heavy.pk]})
    assert bought() == ["HEAVY", "LIGHT"]


def test_a_redrawn_row_is_bought_as_redrawn(operator):
    order = order_for("A", weight_g=None)
    form = form_of(operator.get("/orders/"))
    actions.edit([order.pk], {"weight_g": 200})
    form["shown"] += form_of(operator.get(f"/orders/{order.pk}/row/"))["shown"]
    operator.post("/batches/buy/", form | EVERYTHING)
    assert Package.objects.get().weight_g == 200


def test_a_double_click_makes_one_batch(operator):
    order_for("A")
    form = form_of(operator.get("/orders/")) | EVERYTHING
    urls = {operator.post("/batches/buy/", form).url for _click in range(2)}
    assert urls == {Batch.objects.get().get_absolute_url()}


def test_people_with_the_same_orders_buy_each_once(operator):
    first, _second = order_for("A"), order_for("B")
    one, two, three = (form_of(operator.get("/orders/")) for _person in range(3))
    operator.post("/batches/buy/", one | {"order": first.pk})
    operator.post("/batches/buy/", two | EVERYTHING)
    late = operator.post("/batches/buy/", three | EVERYTHING, follow=True)

    assert bought() == ["A", "B"]
    assert Batch.objects.latest("pk").skipped.get().reference == "A"
    assert "Nothing was bought" in said(late)
