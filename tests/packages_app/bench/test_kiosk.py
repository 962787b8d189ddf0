"""The real path of kiosk printing: a headed Chromium on a virtual screen prints into a CUPS queue."""

import os
import subprocess

import pypdfium2
import pytest
import zxingcpp
from playwright.sync_api import expect

from packages_app.models import Package
from packages_app.packages import registration
from tests.packages_app.samples import shipment_input
from tests.support.browser import QUIET, act_only_on_drawn_pages
from tests.support.keyboard import scan_keys
from tests.support.product import wait_until
from tests.support.programs import require

# A printer of 4x6 in labels that takes PDF as it comes.
DRIVER = """*PPD-Adobe: "4.3"
*FormatVersion: "4.3"
*FileVersion: "1"
*LanguageVersion: English
*LanguageEncoding: ISOLatin1
*PCFileName: "LABELS.PPD"
*Manufacturer: "Test"
*Product: "(Labels)"
*ModelName: "Labels"
*ShortNickName: "Labels"
*NickName: "Labels"
*PSVersion: "(3010) 0"
*cupsFilter2: "application/pdf application/vnd.labels 0 -"
*OpenUI *PageSize: PickOne
*DefaultPageSize: w288h432
*PageSize w288h432/4x6: "<</PageSize[288 432]>>setpagedevice"
*CloseUI: *PageSize
*OpenUI *PageRegion: PickOne
*DefaultPageRegion: w288h432
*PageRegion w288h432/4x6: "<</PageSize[288 432]>>setpagedevice"
*CloseUI: *PageRegion
*DefaultImageableArea: w288h432
*ImageableArea w288h432: "0 0 288 432"
*DefaultPaperDimension: w288h432
*PaperDimension w288h432: "288 432"
*DefaultResolution: 203dpi
"""
NO_PRINT_IS_DUE = "sessionStorage.getItem('unconfirmed-prints') === '[]'"


@pytest.fixture
def display():
    command = [require("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def kiosk(playwright, cups, display, tmp_path):
    (tmp_path / "labels.ppd").write_text(DRIVER)
    cups.run("lpadmin", "-p", cups.queue, "-P", tmp_path / "labels.ppd")
    cups.run("lpadmin", "-d", cups.queue)
    browser = playwright.chromium.launch_persistent_context(
        tmp_path / "profile",
        executable_path=require("chromium", "chromium-browser", "google-chrome"),
        headless=False,
        args=[*QUIET, "--kiosk-printing"],
        env=os.environ | {"DISPLAY": display, "HOME": str(tmp_path)},
    )
    yield act_only_on_drawn_pages(browser.pages[0])
    browser.close()


def use_real_focus(page):
    """Playwright tells every page that it has the focus, which would hide the print dialog from it."""
    session = page.context.new_cdp_session(page)
    for enabled in (True, False):  # Chromium ignores a value that this session already has.
        session.send("Emulation.setFocusEmulationEnabled", {"enabled": enabled})
    page.bring_to_front()
    wait_until(lambda: page.evaluate("document.hasFocus()"))


@pytest.mark.timeout(240)
def test_quickly_scanned_labels_all_come_out_at_full_size(house, operator, live_server, kiosk, raw_printer):
    numbers = [registration.register(shipment_input(f"SO-{n}")).label.tracking_number for n in range(3)]
    session = {"name": "sessionid", "value": operator.cookies["sessionid"].value, "url": live_server.url}
    kiosk.context.add_cookies([session, {"name": "kiosk", "value": "1", "url": live_server.url}])
    kiosk.goto(f"{live_server.url}/scan/")
    expect(kiosk.locator("#code")).to_be_focused()
    use_real_focus(kiosk)

    scan_keys(kiosk, "SO-0\nSO-1\nSO-2\n")
    # The page is asked first, each time: Playwright holds a new window back until its own loop runs.
    wait_until(lambda: kiosk.evaluate(NO_PRINT_IS_DUE) and len(raw_printer.printed) >= len(numbers), seconds=150)
    expect(kiosk.locator("#code")).to_be_focused()
    expect(kiosk.locator("#unconfirmed-prints")).to_be_hidden()
    assert not Package.objects.filter(printed_at=None).exists()

    pages = [page for data in raw_printer.printed for page in pypdfium2.PdfDocument(data)]
    assert [page.get_size() for page in pages] == [pytest.approx((288, 432), abs=1)] * 3
    pictures = [page.render(203 / 72).to_pil() for page in pages]
    assert [zxingcpp.read_barcode(each, zxingcpp.BarcodeFormat.Code128).text for each in pictures] == numbers
