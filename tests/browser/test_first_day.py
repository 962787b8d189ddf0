"""A real `labelkeep serve`, with its Celery worker and beat, used through Chromium."""

import re

import pypdfium2
from playwright.sync_api import expect

from tests.support.print_dialog import answer_in_browser
from tests.support.product import RECIPIENT, SENDER, wait_until

RECOVERY_MS = 45_000


def fill_address(page, address):
    for field, value in address.items():
        box = page.locator(f"#id_{field}")
        box.select_option(value) if field == "country" else box.fill(value)


def weight_box(page):
    return page.get_by_role("textbox", name="Weight")


def register(page, reference):
    page.get_by_role("link", name="Register", exact=True).click()
    fill_address(page, RECIPIENT)
    weight_box(page).fill("2 lb 3 oz")
    page.get_by_label("Reference").fill(reference)
    page.get_by_role("button", name="Register and get the label").click()


def heading(page, name):
    return page.get_by_role("heading", name=name)


def test_set_up_register_outage_recovery_and_print(product, sandbox, page):
    server = product.serve()
    page.goto(product.link)
    page.get_by_label("Username").fill("maria")
    for box in page.locator("[name^=password]").all():
        box.fill("dock door seven")
    fill_address(page, SENDER)
    page.get_by_label("A label system").check()
    page.get_by_label("Its name").fill("Acme")
    page.get_by_label("URL").fill(sandbox.url)
    page.get_by_label("API key").fill(sandbox.api_key)
    page.get_by_label("never buys twice").check()
    page.get_by_role("button", name="Finish set-up").click()
    expect(page.get_by_text("Register your first package")).to_be_visible()

    register(page, "SO-1")
    expect(heading(page, "Ready to print")).to_be_visible()

    sandbox.switches.down = True
    register(page, "SO-2")
    expect(page.get_by_text("Acme is unavailable")).to_be_visible()
    expect(page.get_by_role("button", name="Print box ticket")).to_be_visible()

    # The new process has never seen a registration, so nothing but its worker can make the label.
    assert server.stop() == 0
    calls = len(sandbox.ledger.calls)
    server = product.serve("--port", product.url.rpartition(":")[2])
    wait_until(lambda: len(sandbox.ledger.calls) > calls)
    sandbox.switches.down = False
    expect(heading(page, "Ready to print")).to_be_visible(timeout=RECOVERY_MS)

    [number] = sandbox.ledger.numbers_for("SO-2")
    expect(page.locator(".tracking")).to_have_text(number)
    with page.context.expect_event("response", lambda reply: "label.pdf" in reply.url) as printed:
        page.get_by_role("button", name="Print").click()
    [label] = pypdfium2.PdfDocument(page.request.get(printed.value.url).body())
    answer_in_browser(page)
    assert label.get_size() == (4 * 72, 6 * 72)
    assert number in label.get_textpage().get_text_range().replace(" ", "")
    expect(heading(page, "Printed")).to_be_visible()
    assert "Traceback" not in server.output


def test_the_demo_shows_an_outage_and_touches_nothing_real(product, page):
    product.env |= {"DATABASE_URL": "postgres://127.0.0.1:1/real", "REDIS_URL": "redis://127.0.0.1:1"}
    product.serve("--demo")
    assert page.request.get(f"{product.url}/demo/guess/").status == 404

    page.goto(product.link)
    expect(page.locator("tbody .badge.ready")).to_have_count(5)
    page.goto(f"{product.url}/register/")
    weight_box(page).fill("2 kg")
    page.get_by_role("button", name="Switch the carrier off").click()
    expect(page.get_by_text("The practice carrier is off")).to_be_visible()
    expect(weight_box(page)).to_have_value("2 kg")
    register(page, "SO-9")
    expect(page.get_by_text("Practice carrier is unavailable. The label")).to_be_visible()
    page.get_by_role("button", name="Switch the carrier on").click()
    expect(heading(page, "Ready to print")).to_be_visible(timeout=RECOVERY_MS)

    with page.expect_popup() as ledger:
        page.get_by_role("link", name=re.compile("ledger")).click()
    expect(ledger.value.get_by_text("SO-9")).to_be_visible()
    assert [path.name for path in product.data.iterdir()] == ["demo"]
    # `needs_tap` describes the browser, so a real site on this host would give it the same value.
    assert {cookie["name"] for cookie in page.context.cookies()} == {"demo_sessionid", "demo_csrftoken", "needs_tap"}
