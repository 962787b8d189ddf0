"""From the pick list to a closed handover, with every code read from the papers that Labelkeep printed."""

import pytest
from playwright.sync_api import expect

from labels.models import Printer
from packages_app.models import Bench, Order, Package, Product
from tests.labels.documents.helpers import pages
from tests.packages_app.bench.test_picking import codes_on
from tests.packages_app.orders.samples import order_for
from tests.packages_app.test_accessibility import faults_of
from tests.support.keyboard import scan_keys
from tests.support.product import wait_until

STAND_IN_SCALE = """
const scale = {collections: [{usagePage: 0x8d}], open: async () => {}};
Object.defineProperty(navigator, "hid", {value: Object.assign(new EventTarget(), {getDevices: async () => [scale]})});
window.report = (...bytes) => scale.oninputreport({reportId: 3, data: new DataView(Uint8Array.from(bytes).buffer)});
"""
MOVING, STABLE, GRAMS, OUNCES, TENTHS = 3, 4, 2, 11, 255
WORDS = {
    "en": ("Scan 1 more item", "Weigh the box", "Loaded", "Close this handover?", "Closed"),
    "pt-br": ("Bipe mais 1 item", "Pese a caixa", "Carregada", "Fechar este romaneio?", "Fechado"),
}


@pytest.mark.parametrize("language", WORDS)
def test_an_order_ships_with_a_scanner_alone(
    house, operator, live_server, page, raw_printer, sends_at_once, settings, language
):
    settings.LANGUAGE_CODE = language
    one_more, weigh, loaded, question, closed = WORDS[language]
    printer = Printer.objects.create(name="Zebra", address="127.0.0.1", port=raw_printer.port, language="pdf")
    bench = Bench.objects.create(name="Packing", printer=printer, checks_items=True, asks_weight=True)
    Product.objects.create(sku="MUG", bin="A1", barcode="012345678905")
    items = [{"sku": "MUG", "description": "Blue mug", "quantity": 2, "options": "Size: L"}]
    order_for("#1001", items=items, note="Wrap it well", gift_message="Parabéns!")
    cookies = {name: each.value for name, each in operator.cookies.items()}
    cookies |= {"bench": str(bench.pk), settings.LANGUAGE_COOKIE_NAME: language}
    page.context.add_cookies([{"name": name, "value": each, "url": live_server.url} for name, each in cookies.items()])
    page.add_init_script(STAND_IN_SCALE)

    def scan(code, title=None):
        scan_keys(page, f"{code}\n")
        if title:
            expect(page.locator("#scan-result h2")).to_have_text(title)

    def check_page():
        for width in (390, 768, 1280):
            page.set_viewport_size({"width": width, "height": 860})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert faults_of(page) == []

    def codes_of_print(number):
        wait_until(lambda: len(raw_printer.printed) == number)
        return codes_on(pages(raw_printer.printed[-1]))

    page.goto(f"{live_server.url}/orders/")
    page.locator("#select-page").check()
    page.locator("#pick-selected").click()
    page.locator("#print-list").click()
    [order_code] = codes_of_print(1)
    check_page()
    page.locator("#next").click()
    confirm, _cancel, _buy, _ship, load, close = codes_on(pages(operator.get("/scan/commands.pdf").content))
    page.wait_for_url("**/scan/")

    page.evaluate("bytes => report(...bytes)", [STABLE, GRAMS, 0, 90, 0])  # The empty box.
    scan(order_code)
    scan("012345678905", one_more)
    check_page()
    scan("MUG", weigh)
    check_page()
    assert not Package.objects.exists()
    page.evaluate("bytes => report(...bytes)", [MOVING, OUNCES, TENTHS, 255, 1])
    page.evaluate("bytes => report(...bytes)", [STABLE, OUNCES, TENTHS, 44, 1])  # 30.0 oz.
    [tracking_code] = codes_of_print(2)
    assert Package.objects.get().weight_g == 850

    scan(load)
    page.wait_for_url("**/handovers/*/")
    scan(tracking_code, loaded)
    scan(close, question)
    check_page()
    assert Order.objects.get().status == "labelled"
    scan(confirm, closed)
    expect(page.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    assert Order.objects.get().status == "shipped"
