from playwright.sync_api import expect

from packages_app.models import BoxPreset, Rule
from tests.packages_app.conftest import sender  # noqa: F401
from tests.packages_app.orders.samples import order_for
from tests.packages_app.test_accessibility import faults_of
from tests.support.keyboard import press

# ruff: noqa: F811


def test_a_weight_and_a_rule_are_added_on_pages_that_fit_and_pass_axe(house, sender, admin_client, live_server, page):
    BoxPreset.objects.create(name="Poly mailer", length_mm=200, width_mm=150, height_mm=20)
    order_for("SO-7", weight_g=None, items=[{"sku": "MUG", "description": "Blue mug"}])
    page.context.add_cookies(
        [{"name": name, "value": cookie.value, "url": live_server.url} for name, cookie in admin_client.cookies.items()]
    )

    def check_page():
        for width in (390, 768, 1280):
            page.set_viewport_size({"width": width, "height": 860})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        assert faults_of(page) == []

    page.goto(f"{live_server.url}/orders/products/?show=unweighed")
    page.get_by_role("link", name="MUG").click()
    page.get_by_label("Weight of one").fill("12 oz")
    check_page()
    press(page, "Enter")
    page.get_by_role("link", name="All", exact=True).click()
    expect(page.get_by_role("cell", name="12 oz")).to_be_visible()
    check_page()
    page.get_by_role("link", name="Import or export").click()
    page.get_by_label("File").set_input_files({"name": "p.csv", "mimeType": "text/csv", "buffer": b"SKU,Weight\nA,2\n"})
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("has no unit")).to_be_visible()
    check_page()

    page.goto(f"{live_server.url}/orders/rules/")
    page.get_by_role("link", name="Under 1 lb: mailer").click()
    expect(page.get_by_text("1 waiting order would change.")).to_be_visible()
    check_page()
    page.get_by_label("Weighs under").fill("8 oz")
    expect(page.get_by_text("No waiting order would change.")).to_be_visible()
    assert not Rule.objects.exists()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("If an order weighs under 8 oz, pack it in Poly mailer.")).to_be_visible()
    check_page()
