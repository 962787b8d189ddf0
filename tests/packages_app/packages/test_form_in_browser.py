from playwright.sync_api import expect

from packages_app.models import Package
from tests.packages_app.postage import TORONTO
from tests.packages_app.test_in_browser import bench, type_package  # noqa: F401

# ruff: noqa: F811


def test_items_follow_their_box_and_each_box_shows_its_unit(post, bench):
    type_package(bench, **TORONTO)
    expect(bench.locator("#id_weight_unit")).to_have_value("lb")
    for piece in (2, 3, 4):
        bench.click("#add-box")
        bench.keyboard.type(str(piece))
        expect(bench.locator(f"#id_box-{piece}-weight_unit")).to_have_value("kg")
    for index, item in enumerate(("Mug", "Pen", "Hat", "Cup")):
        for name, text in {"description": item, "unit_value": 4, "unit_weight_g": "9 g", "box": index + 1}.items():
            bench.fill(f"#id_line-{index}-{name}", str(text))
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
    bench.click("#and-next")
    expect(bench.locator("#last")).to_be_visible()
    package = Package.objects.get()
    assert (package.label.provider, package.service) == (post, "USPS Priority")
    expect(bench.locator("#id_service")).to_have_value("")
    expect(bench.locator("#id_provider")).to_have_value(str(house.pk))

    bench.goto(bench.url.replace("/register/", f"/packages/{package.pk}/return/"))
    bench.click("#size summary")
    for service, kept in (("USPS Priority", ""), ("fastest", "fastest")):
        bench.select_option("#id_provider", str(post.pk))
        bench.select_option("#id_service", service)
        bench.select_option("#id_provider", str(house.pk))
        expect(bench.locator("#id_service")).to_have_value(kept)
