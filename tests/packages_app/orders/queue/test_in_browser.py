from playwright.sync_api import expect

from packages_app.models import Batch, Order, Package
from tests.packages_app.orders.samples import order_for
from tests.packages_app.test_accessibility import faults_of
from tests.support.keyboard import press, type_text


def test_selecting_fixing_and_buying_by_keyboard(post, operator, live_server, page, monkeypatch):
    monkeypatch.setattr("packages_app.orders.queue.views.PAGE_SIZE", 3)
    order_for("A", note="Ring twice", tags=["vip"]), order_for("B", weight_g=None), order_for("C"), order_for("D")
    page.context.add_cookies(
        [{"name": name, "value": each.value, "url": live_server.url} for name, each in operator.cookies.items()]
    )
    page.goto(f"{live_server.url}/orders/")
    expect(page.locator("#order-summary")).to_contain_text("Expected total")
    expect(page.locator("#buy-all")).to_have_text("Buy for 3 orders")

    press(page, *"jxjx")
    expect(page.locator("#buy-selected")).to_have_text("Buy for 1 order")
    press(page, "Enter")
    page.locator("#order-panel [name=weight]").fill("700 g")
    assert faults_of(page) == []
    press(page, "Enter")
    expect(page.locator("tr.is-open")).to_contain_text("1 lb 8.7 oz")
    expect(page.locator("#buy-selected")).to_have_text("Buy for 2 orders")
    press(page, "Escape")
    expect(page.get_by_role("link", name="B", exact=True)).to_be_focused()

    page.get_by_role("link", name="Next").click()
    expect(page.get_by_label("Select D")).to_be_visible()
    page.get_by_label("Select D").check()
    press(page, "Enter")
    expect(page.locator("#buy-selected")).to_have_text("Buy for 3 orders")
    assert not Batch.objects.exists()
    press(page, "a")
    expect(page.locator("#pick-selected")).to_be_focused()
    press(page, "Tab", "Enter")
    expect(page.locator("#set-weight")).to_be_focused()
    type_text(page, "2 kg")
    press(page, "Enter")
    expect(page.get_by_text("Changed 3 orders.")).to_be_visible()
    expect(page.locator("#buy-selected")).to_have_text("Buy for 3 orders")

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#buy-selected").dblclick()
    page.wait_for_url("**/batches/*/")
    assert list(Package.objects.order_by("row").values_list("reference", "weight_g")) == [
        (reference, 2000) for reference in "ABD"
    ]
    assert Order.objects.get(status="open").reference == "C"
