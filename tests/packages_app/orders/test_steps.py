import pytest

from packages_app.models import Order, Product
from tests.packages_app.batches.pages import HEADER, line, paste
from tests.packages_app.orders.queue.pages import form_of
from tests.packages_app.orders.samples import order_for

pytestmark = pytest.mark.usefixtures("house")


def weights():
    return dict(Order.objects.values_list("reference", "weight_g"))


def test_weights_are_remembered_by_sku_and_the_default_fills_only_this_uploads_gaps(operator):
    order_for("ELSEWHERE", weight_g=None)
    paste(operator, line(1))
    rows = [line(2, quantity=2, weight=""), line(3, sku="NEW", weight=""), line(4, weight="much")]
    step = operator.post("/batches/new/", {"pasted": "\n".join([HEADER, *rows])}).url
    page = operator.get(step)
    assert [product.sku for product, _field in page.context["form"].products] == ["MUG", "NEW"]
    assert operator.post(step, form_of(page) | {"sku-MUG": "300 g", "rest": "1 kg"}).url.startswith("/batches/preview/")
    paste(operator, line(5, weight=""))
    assert weights() == {"ELSEWHERE": None, "SO-1": 500, "SO-2": 600, "SO-3": 1000, "SO-4": None, "SO-5": 300}


def test_a_weight_that_cannot_be_read_saves_nothing_and_loses_nothing(operator):
    paste(operator, line(1, weight=""))
    typed = form_of(operator.get("/orders/weights/")) | {"sku-MUG": "300 g", "rest": "500"}
    page = operator.post("/orders/weights/", typed)
    assert (list(page.context["form"].errors), 'value="300 g"' in page.text) == (["rest"], True)
    assert not Product.objects.exists()


def test_the_queue_offers_the_step_and_an_order_that_came_later_is_left_alone(operator):
    order_for("SHOWN", weight_g=None)
    assert 'href="/orders/weights/"' in operator.get("/orders/").text
    form = form_of(operator.get("/orders/weights/"))
    order_for("LATER", weight_g=None)
    assert operator.post("/orders/weights/", form | {"rest": "1 kg"}).url == "/orders/"
    assert weights() == {"SHOWN": 1000, "LATER": None}
