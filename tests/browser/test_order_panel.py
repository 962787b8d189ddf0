"""An order is edited in the list's side panel, by keyboard."""

from playwright.sync_api import expect

from tests.packages_app.conftest import operator, sender  # noqa: F401
from tests.packages_app.orders.samples import order_for
from tests.packages_app.orders.test_detail import ITEMS, LONDON
from tests.packages_app.postage import carrier, post  # noqa: F401
from tests.packages_app.test_accessibility import faults_of


def test_an_order_is_fixed_and_bought_without_leaving_the_list(post, operator, live_server, page):  # noqa: F811
    order = order_for(**LONDON, phone="020 7946 0000", items=ITEMS, weight_g=None)
    other = order_for("SO-2", **LONDON)
    page.context.add_cookies(
        [{"name": "sessionid", "value": operator.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(f"{live_server.url}/orders/")
    page.get_by_role("link", name="SO-1", exact=True).press("Enter")
    panel = page.locator("#order")
    weight = panel.get_by_label("Weight", exact=True)
    weight.fill("heavy")
    weight.press("Enter")
    expect(panel).to_contain_text("Nothing was saved")
    expect(panel).to_have_attribute("data-unsaved", "")
    assert faults_of(page) == []

    weight.fill("900 g")
    weight.press("Enter")
    expect(panel).to_contain_text("Saved.")
    expect(weight).to_be_focused()
    expect(page.locator(f"#order-row-{order.pk}")).to_contain_text("1 lb 15.7 oz")

    panel.get_by_role("button", name="Combine").press("Enter")
    expect(page.locator(f"#order-row-{other.pk}")).to_contain_text("It goes in the box of order SO-1")
    panel.get_by_role("button", name="Separate").press("Enter")
    expect(panel.get_by_role("button", name="Combine")).to_be_visible()
    expect(panel.locator("#order-outcome")).to_be_focused()
    weight.fill("900 g")  # Combining dropped the weight that was typed for one order.
    panel.get_by_label("Tariff code").nth(0).fill("691200")
    panel.get_by_label("Tariff code").nth(1).fill("650500")
    panel.get_by_role("button", name="Buy").press("Enter")
    expect(panel).to_contain_text("Nothing is bought yet")

    panel.get_by_role("button", name="Buy").press("Enter")
    page.wait_for_url("**/batches/*/")
    assert [line.hs_code for line in order.packages.get().customs.lines] == ["691200", "650500"]
