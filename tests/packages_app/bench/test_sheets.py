"""The next free place on a sheet, and what a refresh or a stray scan must leave alone."""

from playwright.sync_api import expect

from labels.items import Item
from packages_app.models import Bench, Package, Printout
from packages_app.packages import registration
from tests.packages_app.batches.pages import line, pages_of, run_batch
from tests.packages_app.samples import shipment_input, typed
from tests.support.keyboard import press, scan_keys


def test_the_place_counts_every_page_and_belongs_to_the_bench(house, operator):
    package = registration.register(shipment_input())
    Package.objects.update(items=[Item(sku=f"S{n}", description="Mug", quantity=1) for n in range(14)])
    url = package.get_absolute_url()
    assert len(pages_of(operator.get(f"{url}slip.pdf"))) == 2
    for choice in ({"paper": "a4"}, {"bench": Bench.objects.create(name="B", dialog_paper="a4").pk}):
        operator.post("/bench/", choice)
        operator.post(f"{url}print/", {"slips": "1"})
        user = operator.get(url).context["user"]
        operator.session.flush()
        operator.force_login(user)
        assert "<option selected>4</option>" in operator.get(url).text
    assert Bench.objects.get().next_place == 4


def refresh(screen):
    screen.evaluate("""() => {
        const live = document.getElementById("live");
        live.dataset.old = "";
        live.addEventListener("htmx:configRequest", ({detail}) => { detail.path = location.pathname; });
        htmx.trigger(live, "refresh");
    }""")
    expect(screen.locator("#live[data-old]")).to_have_count(0)


def test_a_refresh_keeps_every_choice_and_a_print_moves_the_place_on(house, operator, screen, live_server):
    batch = run_batch(operator, line(1), line(2))
    screen.context.add_cookies([{"name": "bench", "value": "a4", "url": live_server.url}])
    place = screen.locator("[name=start]").first
    screen.goto(live_server.url + batch.get_absolute_url())
    ticks = screen.locator("#live input[type=checkbox]:visible")
    place.select_option("3")
    ticks.first.check()
    place.focus()
    refresh(screen)
    expect(place).to_have_value("3")
    expect(screen.locator("[name=start]").last).to_have_value("3")
    expect(place).to_be_focused()
    expect(ticks.first).to_be_checked()

    screen.goto(live_server.url + batch.packages.first().get_absolute_url())
    expect(place).to_have_value("3")
    place.select_option("2")
    refresh(screen)
    place.focus()
    scan_keys(screen, "4 1\n")
    expect(place).to_have_value("2")
    with screen.expect_request(lambda request: "label.pdf?start=2" in request.url):
        screen.click("#print")
    expect(place).to_have_value("3")


def test_a_scan_presses_no_button_and_sends_no_form(house, screen, live_server):
    screen.goto(live_server.url + registration.register(shipment_input()).get_absolute_url())
    expect(screen.locator("#print")).to_be_focused()
    scan_keys(screen, "42 A\n", gap_ms=70)
    expect(screen.locator("#scan-ignored")).to_be_visible()

    screen.goto(f"{live_server.url}/register/")
    screen.select_option("#id_country", "US")
    for name in typed().keys() - {"token", "country", "reference"}:
        screen.fill(f"#id_{name}", typed()[name])
    screen.focus("#id_reference")
    scan_keys(screen, "SO-77\n")
    screen.wait_for_timeout(500)
    expect(screen.locator("#id_reference")).to_have_value("SO-77")
    assert (Package.objects.count(), Printout.objects.count()) == (1, 0)
    press(screen, "Enter")
    expect(screen.locator("h1")).to_contain_text("SO-77")
