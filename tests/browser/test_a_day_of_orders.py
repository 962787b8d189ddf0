"""A shop's file goes through hold, edit, rule, combine, buy and print, in Chromium."""

import re

import pypdfium2
from playwright.sync_api import expect

from packages_app.models import BoxPreset, Order, Package
from tests.packages_app.conftest import sender  # noqa: F401
from tests.support.keyboard import press

# ruff: noqa: F811
ORDERS = b"""Order,Name,Address,City,State,Zip,SKU,Quantity
SO-1,Ada Quill,1 Harbor Lane,Portland,ME,04101,MUG,1
SO-2,Bo Marsh,2 Harbor Lane,Portland,ME,04101,MUG,1
SO-3,Cy Dunn,3 Harbor Lane,Portland,ME,99,MUG,1
SO-4,Ada Quill,1 Harbor Lane,Portland,ME,04101,MUG,2
"""


def upload(page, site):
    page.goto(f"{site}/orders/")
    page.get_by_role("link", name="Upload orders").click()
    page.get_by_label("File of orders").set_input_files({"name": "day.csv", "mimeType": "text/csv", "buffer": ORDERS})
    page.get_by_role("button", name="Preview").click()


def act_on(page, references, action):
    for reference in references:
        page.get_by_label(f"Select {reference}").check()
    page.locator("#order-actions").get_by_role("button", name=action).click()


def test_a_file_is_held_edited_ruled_combined_bought_and_printed(house, sender, admin_client, live_server, page):
    mailer = BoxPreset.objects.create(name="Poly mailer", length_mm=200, width_mm=150, height_mm=20)
    page.context.add_cookies(
        [{"name": "sessionid", "value": admin_client.cookies["sessionid"].value, "url": live_server.url}]
    )
    upload(page, live_server.url)
    page.get_by_role("button", name="Import the orders").click()
    page.get_by_label("MUG").fill("350 g")
    press(page, "Enter")
    expect(page.locator("#buy-all")).to_have_text("Buy for 3 orders")
    preview = page.url

    act_on(page, ["SO-2"], "Hold")
    expect(page.get_by_text("Put 1 order on hold.")).to_be_visible()

    page.get_by_role("link", name="SO-3", exact=True).click()
    page.locator("#order [name=postal_code]").fill("04102")
    press(page, "Enter")
    expect(page.locator("tr.is-open")).to_contain_text("Ready to buy")

    page.goto(f"{live_server.url}/orders/rules/")
    page.get_by_role("link", name="Under 1 lb: mailer").click()
    expect(page.get_by_text("3 waiting orders would change.")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("pack it in Poly mailer.")).to_be_visible()

    page.goto(preview)
    act_on(page, ["SO-1", "SO-4"], "Combine")
    expect(page.get_by_text("They now go in the box of order SO-1.")).to_be_visible()
    expect(page.locator("#buy-all")).to_have_text("Buy for 2 orders")
    page.locator("#buy-all").click()

    page.get_by_role("button", name=re.compile(r"Print .*2")).click()
    expect(page.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    pdf = page.request.get(live_server.url + page.locator("#run-pdf").get_attribute("href")).body()
    combined, edited = (sheet.get_textpage().get_text_bounded() for sheet in pypdfium2.PdfDocument(pdf))
    assert "SO-1" in combined
    assert "SO-3" in edited
    assert "04102" in edited
    parcels = Package.objects.order_by("row").values_list("weight_g", "length_mm")
    assert list(parcels) == [(1050, None), (350, mailer.length_mm)]

    upload(page, live_server.url)
    expect(page.locator("#upload-summary")).to_contain_text("Already known: 4")
    assert dict(Order.objects.values_list("reference", "status")) == {
        "SO-1": "labelled",
        "SO-2": "on_hold",
        "SO-3": "labelled",
        "SO-4": "labelled",
    }
