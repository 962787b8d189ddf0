from playwright.sync_api import expect

from labels.models import Label
from packages_app.models import Bench, Package, Printout
from packages_app.packages import registration, scanning
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.shipment_input import ShipmentInput
from tests.packages_app.samples import details, shipment_input, typed
from tests.support.keyboard import press, scan_keys
from tests.support.print_dialog import answer_in_browser
from tests.support.product import wait_until

USPS = "9400111899223197428490"
SSCC = "106141411234567897"


def test_codes_are_found_as_scanners_send_them_and_only_whole(house, sender):
    package = registration.register(shipment_input("#Web-1042"))
    for number, codes in {
        USPS: [USPS, f"42010007{USPS}", f"]C1420100071234\x1d{USPS}", f"(420) 10007 (94){USPS[2:]}"],
        SSCC: [f"00{SSCC}", f"]C100{SSCC}", f"(00) {SSCC}"],
        "794644790132": ["9622001900008000296100794644790132"],
        "1Z999AA1": ["1z999aa1", package.ticket_code.lower(), "#Web-1042", "wEB-1042"],
    }.items():
        Label.objects.update(tracking_number=number)
        assert [scanning.find(code) for code in codes] == [[package]] * len(codes)
    assert not any(map(scanning.find, ["", "\x00", "()", "Web-104", "1042", "Web1042", str(package.pk), "9" * 5000]))


def scan(operator, code):
    result = operator.post("/scan/", {"code": code}).context["result"]
    return result.sound, result.title


def test_a_scan_that_prints_nothing_says_why(refused, provider, sandbox, bench, operator, paper):
    voided = registration.register(shipment_input("VOID"))
    cancel_or_void(voided, "olga")
    sandbox.stop()
    registration.register(shipment_input("LATE"), wait=0)
    assert [scan(operator, code) for code in ("REFUSED", voided.label.tracking_number, "LATE", "WHAT")] == [
        ("bad", "Needs attention"),
        ("bad", "Voided"),
        ("wait", "No label yet"),
        ("bad", "Not found"),
    ]
    assert not paper()


def test_an_order_prints_its_ready_boxes_and_later_only_the_rest(refused, bench, operator, paper):
    for _ in range(2):
        registration.register(shipment_input("REFUSED"), allow_duplicate=True)
    assert scan(operator, "REFUSED") == ("wait", "Printing 2 of 3 labels")
    operator.post(f"/packages/{refused.pk}/retry/")
    assert scan(operator, "REFUSED") == ("good", "Printing 1 label")
    assert scan(operator, "REFUSED") == ("wait", "Already on its way")
    assert len(paper()) == 3
    assert scan(operator, "REFUSED") == ("bad", "Already printed")


def test_choosing_a_bench_scanning_and_reprinting_by_keyboard(house, bench, screen, paper):
    packages = [registration.register(shipment_input(f"SO-{number}")) for number in range(4)]
    expect(screen.locator("#no-bench")).to_be_focused()
    press(screen, "ArrowUp", "Enter")
    expect(screen.locator("#bench")).to_have_text("Bench 1")
    screen.goto(screen.url.replace("/bench/", "/scan/"))
    expect(screen.locator("#code")).to_be_focused()

    scan_keys(screen, f"{packages[0].ticket_code}\nSO-1\n{packages[2].label.tracking_number}\nSO-1\n")
    expect(screen.locator("#scan-result.warning h2")).to_have_text("Already on its way")
    assert [f"SO-{number}" in text for number, text in enumerate(paper())] == [True] * 3
    press(screen, "Tab", "Enter")
    expect(screen.locator("#scan-result.success h2")).to_have_text("Printing 1 label")
    assert "SO-1" in paper()[3]
    expect(screen.locator("#sent")).to_contain_text("sent to Zebra")
    expect(screen.locator("#code")).to_be_focused()

    screen.goto(screen.url.replace("/scan/", packages[3].get_absolute_url()))
    expect(screen.locator("#print")).to_be_focused()
    press(screen, "Enter")
    expect(screen.locator("#next")).to_be_focused()
    assert "SO-3" in paper()[4]
    expect(screen.locator(".state h2")).to_have_text("Sent to the printer")


def test_quick_scans_each_reach_the_dialog_and_a_lost_one_is_named(house, screen):
    for number in range(3):
        registration.register(shipment_input(f"SO-{number}"))
    screen.goto(screen.url.replace("/bench/", "/scan/"))
    expect(screen.locator("#code")).to_be_focused()
    scan_keys(screen, "SO-0\nSO-1\n")
    expect(screen.locator(".print-frame[data-printed]")).to_have_count(2)
    expect(screen.locator("#code")).to_be_focused()
    screen.context.set_offline(True)
    scan_keys(screen, "SO-2\n")
    expect(screen.locator("#scan-lost")).to_contain_text("SO-2")
    expect(screen.locator("#scan-result h2")).to_have_text("Scan an order or a box")
    screen.context.set_offline(False)
    scan_keys(screen, "SO-2\n")
    expect(screen.locator("#scan-lost")).to_be_hidden()
    assert wait_until(lambda: Printout.objects.count() == Package.objects.count())


def test_a_scanned_label_that_reached_no_dialog_is_named_until_it_does(house, screen):
    registration.register(shipment_input())
    screen.goto(screen.url.replace("/bench/", "/scan/"))
    screen.route("**/labels.pdf?*", lambda route: route.abort(), times=1)
    scan_keys(screen, "SO-1\n")
    expect(screen.locator("#unconfirmed-names")).to_have_text("SO-1")
    screen.reload()
    screen.locator("#unconfirmed-names button").click()
    expect(screen.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    wait_until(lambda: screen.evaluate("sessionStorage.getItem('unconfirmed-prints')") == "[]")
    expect(screen.locator("#unconfirmed-prints")).to_be_hidden()


def test_leaving_the_page_as_soon_as_the_dialog_has_closed_raises_no_doubt(house, screen):
    registration.register(shipment_input())
    screen.goto(screen.url.replace("/bench/", "/scan/"))
    screen.evaluate("() => { window.setTimeout = () => 0; }")  # So that the page is left before any pause ends.
    scan_keys(screen, "SO-1\n")
    expect(screen.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    screen.reload()
    expect(screen.locator("#code")).to_be_focused()
    expect(screen.locator("#unconfirmed-prints")).to_be_hidden()


# As in Chrome, a dialog only takes the focus and gives it back. The second request is dropped.
DROP_THE_SECOND_PRINT = """() => {
    let requests = 0, hasFocus = true;
    document.hasFocus = () => hasFocus;
    Object.defineProperty(HTMLIFrameElement.prototype, "contentWindow", {get() {
        return Object.assign(new EventTarget(), {print: () => {
            if (++requests === 2) return;
            this.dataset.printed = "yes";
            for (const name of ["blur", "focus"]) {
                hasFocus = name === "focus";
                dispatchEvent(new Event(name));
            }
        }});
    }});
}"""


def test_a_print_that_the_browser_drops_is_asked_for_again(house, screen):
    for number in range(2):
        registration.register(shipment_input(f"SO-{number}"))
    screen.goto(screen.url.replace("/bench/", "/scan/"))
    screen.evaluate(f"({DROP_THE_SECOND_PRINT})()")
    scan_keys(screen, "SO-0\nSO-1\n")
    expect(screen.locator(".print-frame[data-printed]")).to_have_count(2, timeout=40_000)
    expect(screen.locator(".print-frame")).to_have_count(2)


def register_and_next(screen):
    screen.goto(screen.url.replace("/bench/", "/register/"))
    screen.select_option("#id_country", "US")
    for name in typed().keys() - {"token", "country"}:
        screen.fill(f"#id_{name}", typed()[name])
    screen.locator("[name=and_next]").press("Enter")
    expect(screen.locator("#last")).to_be_visible()


def test_a_kiosk_prints_after_registering_with_no_key(house, screen):
    screen.context.add_cookies(
        [
            {
                "name": "bench",
                "value": str(Bench.objects.create(name="K", auto="ticket").pk),
                "url": screen.url.replace("/bench/", ""),
            }
        ]
    )
    register_and_next(screen)
    expect(screen.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    expect(screen.locator("#last-label")).to_have_count(0)
    assert Printout.objects.count() == 1


def test_printing_the_last_package_keeps_what_is_typed_for_the_next(house, bench, screen, paper):
    press(screen, "ArrowUp", "Enter")
    expect(screen.locator("#bench")).to_have_text("Bench 1")
    register_and_next(screen)
    expect(screen.locator("#last-label")).to_be_visible()
    screen.fill("#id_name", "Grace")
    press(screen, "Alt+p")
    expect(screen.locator("#last-label")).to_have_count(0)
    expect(screen.locator("#id_name")).to_have_value("Grace")
    assert len(paper()) == 1


def test_a_voided_order_does_not_print_its_return_label_instead(house, bench, operator, paper):
    cancel_or_void(registration.register(shipment_input()), "olga")
    registration.register(ShipmentInput.from_json(details() | {"is_return": True}))
    assert scan(operator, "SO-1") == ("bad", "Voided")
    assert not paper()


def test_a_box_whose_print_broke_off_is_not_called_printed(house, bench, operator, paper, raw_printer):
    raw_printer.jams = 1
    registration.register(shipment_input())
    scan(operator, "SO-1")
    assert not paper()
    assert scan(operator, "SO-1") == ("wait", "May not have printed")


def test_a_tablet_asks_for_a_tap_and_records_the_print_only_then(house, screen):
    registration.register(shipment_input())
    screen.add_init_script("Object.defineProperty(navigator, 'pdfViewerEnabled', {value: false})")
    screen.goto(screen.url.replace("/bench/", "/scan/"))
    scan_keys(screen, "SO-1\n")
    expect(screen.locator("#scan-result.warning h2")).to_have_text("Tap to print")
    assert not Printout.objects.exists()
    with screen.context.expect_event("response", lambda reply: "labels.pdf?" in reply.url) as opened:
        screen.click("#tap-to-print")
    assert opened.value.headers["content-type"] == "application/pdf"
    answer_in_browser(screen)
    assert Package.objects.get().printed_at
    expect(screen.locator("#scan-result h2")).to_have_text("Scan an order or a box")
