"""A batch from file to paper, through Chromium against a real `labelkeep serve`."""

import re

import pypdfium2
from playwright.sync_api import expect

from tests.support.keyboard import press
from tests.support.print_dialog import answer_in_browser
from tests.support.product import table_for

ROWS = 12
BAD = ROWS + 1  # It stays in the queue.


def orders():
    lines = ["Order,Zzz,Address,City,State,Zip,SKU,Quantity"]
    for number in range(1, BAD + 1):
        postcode = "99" if number == BAD else "04101"
        lines.append(f"SO-{number:02},Ada Number{number},{number} Harbor Lane,Portland,ME,{postcode},MUG,1")
    return {"name": "orders.csv", "mimeType": "text/csv", "buffer": "\n".join(lines).encode()}


def create_admin(page, product):
    page.goto(product.link)
    page.get_by_label("Username").fill("maria")
    for box in page.locator("[name^=password]").all():
        box.fill("dock door seven")
    press(page, "Enter")
    expect(page.get_by_role("link", name="Batches")).to_be_visible()


def printed_references(page, product):
    expect(page.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    pdf = page.request.get(product.url + page.locator("#run-pdf").get_attribute("href")).body()
    return [re.search(r"SO-\d+", sheet.get_textpage().get_text_bounded())[0] for sheet in pypdfium2.PdfDocument(pdf)]


def test_upload_mapping_progress_and_print(product, sandbox, page):
    product.configure(table_for(sandbox, idempotent=True, lookup=True, max_concurrency=1, rate_per_second=1.5))
    product.serve()
    create_admin(page, product)
    page.get_by_role("link", name="Batches").click()
    page.get_by_role("link", name="New batch").click()
    page.get_by_label("File of orders").set_input_files(orders())
    page.get_by_role("button", name="Preview").click()

    page.get_by_label("Zzz").select_option("name")
    expect(page.locator(".sample-address")).to_contain_text("Ada Number1", ignore_case=True)
    page.get_by_role("button", name="Import the orders").click()

    page.get_by_label("MUG").fill("350 g")
    press(page, "Enter")
    expect(page.locator("#upload-summary")).to_contain_text(f"New: {ROWS + 1}")
    assert not sandbox.ledger.sales
    page.locator("#buy-all").click()

    expect(page.get_by_role("heading", name="The labels are on their way")).to_be_visible()
    page.locator("[name=package]").first.check()
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", str(ROWS))
    expect(page.locator("[name=package]").first).to_be_checked()

    page.get_by_role("button", name=f"Print what is ready ({ROWS})").click()
    references = [f"SO-{number:02}" for number in range(1, ROWS + 1)]
    assert printed_references(page, product) == references

    page.get_by_label("First label to print again").fill("10")
    press(page, "Enter")
    expect(page.get_by_role("heading", name="Labels 10 to 12, again")).to_be_visible()
    assert printed_references(page, product) == references[9:]
    answer_in_browser(page)

    page.get_by_role("link", name="Back to batch").click()
    expect(page.get_by_role("heading", name="All printed")).to_be_visible()
    with page.expect_download() as started:
        page.locator("#all-csv").click()
    assert started.value.path().read_text(encoding="utf-8-sig").count('"ready"') == ROWS == len(sandbox.ledger.sales)
