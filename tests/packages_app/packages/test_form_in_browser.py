from playwright.sync_api import expect

from packages_app.models import Package
from tests.packages_app.postage import TORONTO
from tests.packages_app.test_in_browser import bench, type_package  # noqa: F401
from tests.support.keyboard import type_text
from tests.support.panels import wait_for_panels

# ruff: noqa: F811


def test_items_follow_their_box_and_each_box_shows_its_unit(post, bench):
    type_package(bench, **TORONTO)
    expect(bench.locator("#id_weight_unit")).to_have_value("lb")
    for piece in (2, 3, 4):
        bench.click("#add-box")
        type_text(bench, str(piece))
        expect(bench.locator(f"#id_box-{piece}-weight_unit")).to_have_value("kg")
    for index, item in enumerate(("Mug", "Pen", "Hat", "Cup")):
        for name, text in {"description": item, "unit_value": 4, "unit_weight_g": "9 g", "box": index + 1}.items():
            bench.fill(f"#id_line-{index}-{name}", str(text))
        bench.fill(f"#id_line-{index}-hs_code", "691200")
        wait_for_panels(bench)
        bench.click("#add-line")

    bench.locator(".box [data-remove]").first.click()
    bench.press("#id_weight", "Enter")

    expect(bench.locator("#print-boxes")).to_be_visible()
    boxes = Package.objects.order_by("piece")
    declared = [(box.weight_g, *(line.description for line in box.customs.lines)) for box in boxes]
    assert declared == [(1500, "Mug"), (3000, "Hat"), (4000, "Cup")]


def test_a_chosen_price_is_for_one_package_and_its_service_for_one_provider(house, post, bench):
    bench.select_option("#id_provider", str(house.pk))
    type_package(bench)
    bench.get_by_role("radio", name="USPS Priority").check()
    wait_for_panels(bench)
    bench.click("#and-next")
    expect(bench.locator("#last")).to_be_visible()
    package = Package.objects.get()
    assert (package.label.provider, package.service) == (post, "USPS Priority")
    expect(bench.locator("#id_service")).to_have_value("")
    expect(bench.locator("#id_provider")).to_have_value(str(house.pk))

    bench.goto(bench.url.replace("/register/", f"/packages/{package.pk}/return/"))
    wait_for_panels(bench)
    bench.click("#size summary")
    for service, kept in (("USPS Priority", ""), ("fastest", "fastest")):
        bench.select_option("#id_provider", str(post.pk))
        bench.select_option("#id_service", service)
        bench.select_option("#id_provider", str(house.pk))
        expect(bench.locator("#id_service")).to_have_value(kept)


def test_options_follow_the_provider_and_a_latin_spelling_takes_one_press(house, post, bench):
    bench.select_option("#id_provider", str(house.pk))
    expect(bench.locator("#options")).to_be_hidden()
    bench.select_option("#id_provider", str(post.pk))
    type_package(bench, name="김민준")
    bench.click("#options summary")
    bench.select_option("#id_signature", "adult")
    bench.fill("#id_insurance", "120")
    bench.press("#id_weight", "Enter")
    expect(bench.locator("#rewrites")).to_be_visible()
    bench.get_by_role("button", name="Write it this way").click()
    expect(bench.locator("[name=residential][value^=False]")).to_be_attached()
    wait_for_panels(bench)
    bench.click("#and-next")
    expect(bench.locator("#last")).to_be_visible()
    shipment = Package.objects.get().label.shipment
    assert (shipment.recipient.name, shipment.residential) == ("Gim Minjun", False)
    assert (shipment.options.signature, str(shipment.options.insurance)) == ("adult", "120.00 USD")
    expect(bench.locator("#id_signature")).to_have_value("")
