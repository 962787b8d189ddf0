"""Walk through a fresh demo in Chromium, as the quickstart and the how-tos do, and save what the screens show."""

import io
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import which

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from tests.support.browser import NOTE_THE_DIALOG, QUIET
from tests.support.print_dialog import answer_in_browser

IMAGES = Path(__file__).resolve().parent.parent / "docs/images"
WIDTH, HEIGHT = 1280, 800
WAIT_MS = 60_000  # After an outage, the next try can be a minute away.
ADDRESS = "Ada Oakhollow, 42 Harbor Lane, Portland, ME 04101, USA"
ORDER_FILE = b"""Order,Name,Address,City,State,Zip,SKU,Quantity,Loyalty tier
3001,Imani Voss,12 Tanner Row,Salem,OR,97301,MUG-01,2,Gold
3002,Ben Achterberg,870 Cedar St,Boise,ID,83702,KTL-09,1,Silver
"""


@contextmanager
def demo() -> Iterator[str]:
    """Yields the link that signs in."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "labelkeep", "serve", "--demo", "--port", "0"]
        environment = os.environ | {"LABELKEEP_DATA_DIR": folder}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"http://\S+/demo/\S+/", line) for line in server.stdout)
                yield next(filter(None, links))[0]
            finally:
                server.terminate()
                server.communicate()


def save(page: Page, name: str, height: int = HEIGHT) -> None:
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    picture.crop((0, 0, picture.width, height)).quantize(256).save(IMAGES / f"{name}.png", optimize=True)


def press(page: Page, name: str | re.Pattern) -> None:
    page.get_by_role("button", name=name).first.click()


def reload_until(page: Page, button: str) -> None:
    for _ in range(WAIT_MS // 1000):
        if page.get_by_role("button", name=button).count():
            return
        page.wait_for_timeout(1000)
        page.reload()
    sys.exit(f"{page.url} never showed the button “{button}”.")


def scan(page: Page, code: str) -> None:
    page.locator("#code").fill(code)
    page.keyboard.press("Enter")
    expect(page.locator("#scan-result.success")).to_be_visible()


def ship_orders(page: Page) -> None:
    page.goto("/orders/")
    reload_until(page, "Buy for 8 orders")
    expect(page.get_by_text("All at live rates")).to_be_visible()
    save(page, "orders", height=600)

    page.goto("/scan/")
    scan(page, "2003")
    expect(page.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    save(page, "scan")
    answer_in_browser(page)

    page.goto("/orders/")
    press(page, "Buy for 7 orders")
    print_all = page.get_by_role("button", name=re.compile(r"Print .*7")).first
    expect(print_all).to_be_visible()
    save(page, "batch")
    print_all.click()
    expect(page.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    answer_in_browser(page)

    page.goto("/handovers/")
    press(page, "Start loading")
    for number in range(2001, 2007):
        scan(page, str(number))
        expect(page.locator("#scan-result .whose")).to_contain_text(str(number))
    save(page, "handover")


def upload_a_file(page: Page) -> None:
    page.goto("/orders/")
    page.get_by_role("link", name="Upload orders").first.click()
    file = {"name": "orders.csv", "mimeType": "text/csv", "buffer": ORDER_FILE}
    page.get_by_label("File of orders").set_input_files(file)
    press(page, "Preview")
    expect(page.get_by_role("button", name="Import the orders")).to_be_visible()
    save(page, "columns")


def ride_out_an_outage(page: Page) -> None:
    page.goto("/register/")
    press(page, "Switch the carrier off")
    expect(page.get_by_role("button", name="Switch the carrier on")).to_be_visible()
    page.evaluate("address => navigator.clipboard.writeText(address)", ADDRESS)
    page.locator("#id_name").press("ControlOrMeta+V")
    expect(page.locator("#id_postal_code")).to_have_value("04101")
    page.locator("#id_weight").fill("2 lb")
    press(page, "Register and get the label")
    expect(page.get_by_role("button", name="Print box ticket")).to_be_visible()
    save(page, "pending")

    package = page.url
    page.goto("/status/")
    reload_until(page, "Try now")
    save(page, "status")

    page.goto(package)
    press(page, "Switch the carrier on")
    expect(page.get_by_role("heading", name="Ready to print")).to_be_visible()
    page.reload()
    save(page, "outage")


def main() -> None:
    expect.set_options(timeout=WAIT_MS)
    with demo() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium"), args=QUIET)
        page = browser.new_page(
            base_url=link,
            viewport={"width": WIDTH, "height": HEIGHT},
            locale="en-US",
            permissions=["clipboard-read", "clipboard-write"],
        )
        page.add_init_script(NOTE_THE_DIALOG)
        page.goto(link)
        ship_orders(page)
        upload_a_file(page)
        ride_out_an_outage(page)


if __name__ == "__main__":
    main()
