"""A label that comes late reaches a ZPL printer that was off, through a real `labelkeep serve`."""

from playwright.sync_api import expect

from labelkeep.sandbox import Fault
from tests.browser.test_batches import create_admin
from tests.support.keyboard import press
from tests.support.product import RECIPIENT, table_for, wait_until


def test_a_late_label_prints_by_itself_when_the_printer_is_back(product, sandbox, page, raw_printer):
    product.configure(table_for(sandbox, idempotent=True, lookup=True))
    product.serve()
    create_admin(page, product)
    page.goto(f"{product.url}/admin/labels/printer/add/")
    page.get_by_role("heading", name="Advanced").click()
    for name, value in {"name": "Zebra", "address": "127.0.0.1", "port": raw_printer.port}.items():
        page.fill(f"#id_{name}", str(value))
    page.click("[name=_save]")
    page.goto(f"{product.url}/admin/packages_app/bench/add/")
    page.fill("#id_name", "Dock")
    page.select_option("#id_printer", label="Zebra")
    page.get_by_label("whenever it is ready").check()
    page.click("[name=_save]")
    page.goto(f"{product.url}/bench/")
    page.get_by_label("Dock").check()
    press(page, "Enter")
    expect(page.locator("#bench")).to_have_text("Dock")

    raw_printer.off()
    sandbox.script(Fault.REFUSED)
    page.goto(f"{product.url}/register/")
    for name in RECIPIENT.keys() - {"country"}:
        page.fill(f"#id_{name}", RECIPIENT[name])
    page.fill("#id_weight", "1 kg")
    press(page, "Enter")
    page.locator("#retry").press("Enter")
    expect(page.locator("#sent")).to_contain_text("Waiting for Zebra")
    raw_printer.on()
    expect(page.locator(".state h2")).to_have_text("Sent to the printer")
    assert [data.count(b"^XA") for data in wait_until(lambda: raw_printer.printed)] == [1]
