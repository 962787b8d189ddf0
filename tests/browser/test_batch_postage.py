"""Services, the expected total, an approval and customs forms, through Chromium."""

from playwright.sync_api import expect

from tests.browser.test_batches import create_admin
from tests.support.product import table_for
from tests.support.stand_ins import easypost

ORDERS = """\
Order,Name,Address,City,State,Zip,Country,Phone,Item name,Quantity,Item price,Currency,Weight,Shipping Method,HS code
SO-1,Ada Quill,1 Harbor Lane,Portland,ME,04101,US,,Stoneware mug,1,12.50,USD,300 g,Express,
SO-2,Bo Marsh,2 Bay St,Toronto,ON,M5H 2N2,CA,4165550100,Stoneware mug,2,12.50,USD,600 g,Standard,691200"""


def test_from_shipping_methods_to_printed_forms(product, page):
    with easypost.Provider() as carrier:
        product.configure(table_for(carrier, kind="easypost", max_price=25))
        product.serve()
        create_admin(page, product)
        page.goto(f"{product.url}/batches/new/")
        page.locator("[name=pasted]").fill(ORDERS)
        page.get_by_role("button", name="Preview").click()

        page.get_by_role("button", name="Import the orders").click()

        page.get_by_label("Standard").select_option("Cheapest")
        page.get_by_label("Express").select_option("UPS Express")
        page.get_by_role("button", name="Save and continue").click()
        expect(page.locator("#order-summary")).to_contain_text("37.25")
        page.locator("#buy-all").click()

        page.get_by_role("button", name="Approve and buy for 31.00 USD").click()
        expect(page.locator("#cost")).to_contain_text("Cost 37.25 USD")
        page.get_by_role("button", name="Print what is ready (2)").click()
        forms = page.get_by_role("button", name="Print the forms")
        expect(forms).to_be_focused()
        forms.click()
        expect(page.get_by_role("heading", name="The forms went to the print dialog")).to_be_visible()
        assert len(carrier.ledger.sales) == 2
