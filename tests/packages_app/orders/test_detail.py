"""An order's page, used as a browser without JavaScript would use it."""

import json
from html.parser import HTMLParser

import pytest

from packages_app.models import BoxPreset, Order, Package, Product, Rule
from packages_app.orders import actions
from packages_app.orders.resolving.checking import check
from tests.packages_app.orders.samples import buy, order_for

LONDON = {"city": "London", "postal_code": "SW1A 1AA", "country": "GB"}
ITEMS = [
    {"sku": "MUG", "description": "Mug", "quantity": 2, "value": "4.10", "currency": "USD", "options": "Color: Red"},
    {"sku": "CAP", "description": "Cap", "quantity": 1, "value": "9.00", "currency": "USD"},
]
pytestmark = pytest.mark.usefixtures("house")


class Panel(HTMLParser):
    """The values that a browser would post."""

    def __init__(self, client, order, response=None):
        super().__init__()
        self.client, self.order, self.values, self._open = client, order, {}, None
        self.response = response or client.get(order.get_absolute_url(), headers={"HX-Request": "true"})
        self.text = self.response.text
        self.feed(self.text)
        order.refresh_from_db()

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "input":
            self.values[attributes["name"]] = attributes.get("value", "")
        elif tag in ("select", "textarea"):
            self._open = attributes["name"]
        elif tag == "option" and self._open and (self._open not in self.values or "selected" in attributes):
            self.values[self._open] = attributes["value"]

    def handle_data(self, data):
        if self._open == "note":
            self.values["note"] = data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None

    def press(self, button="save", **typed):
        assert f'value="{button}"' in self.text
        typed = {name.replace("__", "-"): text for name, text in typed.items()}
        assert typed.keys() <= self.values.keys()
        data = self.values | typed | {"do": button}
        response = self.client.post(self.order.get_absolute_url(), data, headers={"HX-Request": "true"})
        return Panel(self.client, self.order, response)


@pytest.fixture
def open_panel(operator):
    return lambda order: Panel(operator, order)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"country": "United States", "street1": " 90  Church\nSt", "note": "One\nTwo "},
        {"country": "Atlantis", "service": "Odd Post", "box_id": 99, "provider_id": 99, "tags": ["a, b", "c"]},
        LONDON | {"items": ITEMS, "weight_g": None, "length_mm": 101, "width_mm": 203, "height_mm": 7},
        LONDON | {"items": ITEMS, "extra_boxes": [{"weight_g": 333, "length_mm": 254}]},
        {"weight_g": None, "problems": {"weight_g": "Unreadable."}, "raw_values": {"weight_g": "heavy"}},
    ],
)
def test_only_the_field_that_was_changed_becomes_an_edit(open_panel, values):
    order = order_for(**values)
    panel = open_panel(order).press()
    assert (order.edits, order.version) == ({}, 1)

    panel = panel.press(phone="212 555 0100")
    assert order.edits == {"recipient.phone": "212 555 0100"}
    assert json.loads(panel.response["HX-Trigger"]) == {"order-changed": {"id": order.pk}}


def test_a_colleagues_change_is_kept_and_overwritten_only_on_purpose(open_panel):
    order = order_for()
    mine = open_panel(order)
    open_panel(order).press(name="Ada Q. Quill", street2="Floor 2")

    mine = mine.press(street2="Floor 3", weight="2 kg")
    assert "was changed to “Floor 2”" in mine.text
    assert (order.details.recipient.street2, order.weight_g) == ("Floor 2", 1500)

    mine.press()
    assert order.edits == {"recipient.name": "Ada Q. Quill", "recipient.street2": "Floor 3", "weight_g": 2000}


def test_input_that_cannot_be_read_or_saved_stays_on_the_page(open_panel):
    order = order_for()
    panel = open_panel(order).press("hold", weight="a lot", street2="Floor 3")
    assert (panel.values["weight"], panel.values["street2"]) == ("a lot", "Floor 3")
    assert (order.edits, order.status) == ({}, "open")

    buy(order)
    panel = panel.press(weight="1 kg")
    assert all(text in panel.text for text in ("can no longer be edited", "Floor 3", "1 kg"))
    assert order.edits == {}


@pytest.mark.parametrize(("button", "street"), [("keep", "1 Elm St"), ("undo", "2 Oak St")])
def test_a_conflict_offers_both_values(open_panel, button, street):
    order = order_for()
    open_panel(order).press(street1="1 Elm St")
    order_for(street1="2 Oak St")
    panel = open_panel(order)
    assert all(text in panel.text for text in ("Typed here: 1 Elm St", "File: 2 Oak St"))

    panel.press(f"{button}:recipient.street1")
    assert (order.details.recipient.street1, order.problem_fields) == (street, "")


def test_it_says_where_values_came_from_and_undoes_a_change(open_panel):
    box = BoxPreset.objects.create(name="Mailer", length_mm=200, width_mm=100, height_mm=10, weight_g=20)
    Rule.objects.create(name="Small things", box=box)
    Product.objects.create(sku="MUG", weight_g=100)
    order = order_for(items=ITEMS[:1], weight_g=None, gift_message="<b>Enjoy</b>")
    panel = open_panel(order)
    for text in (
        "From the rule “Small things”",
        "From its products",
        "Mailer (automatic)",
        "Color: Red",
        "&lt;b&gt;Enjoy",
    ):
        assert text in panel.text

    panel = panel.press(weight="1 kg", length="10", width="10", height="10")
    assert (order.weight_g, check([order])[0].shipments[0].length_mm) == (1000, 254)
    panel.press("undo:weight_g").press("undo:size")
    assert (order.edits, order.weight_g) == ({}, 220)


def test_unreadable_cells_are_shown_as_typed_until_they_are_mended(open_panel):
    problems = {"weight_g": "Give a unit.", "items": "No number.", "recipient.name": "It looks garbled."}
    order = order_for(weight_g=None, items=ITEMS, problems=problems, raw_values={"weight_g": "12", "items": "two"})
    panel = open_panel(order)
    assert (panel.values["weight"], panel.values["weight_unit"]) == ("12", "")
    assert "“two”" in panel.text
    assert 'href="#order-weight"' in panel.text

    panel.press("accept:recipient.name", weight_unit="oz", item__1__quantity="2")
    assert (order.weight_g, order.details.items[1].quantity, order.problem_fields) == (340, 2, "")


def test_a_missing_weight_keeps_the_customs_lines(open_panel):
    order = order_for(**LONDON, items=ITEMS, weight_g=None)
    open_panel(order).press(weight="900 g")
    buy(order)
    lines = Package.objects.get().label.shipment.customs.lines
    assert [(line.description, line.unit_weight_g) for line in lines] == [("Mug", 300), ("Cap", 300)]


def test_typed_customs_values_follow_the_weight_and_are_questioned_when_the_items_change(open_panel):
    order = order_for(**LONDON, items=ITEMS)
    open_panel(order).press(line__0__unit_value="5.50").press(weight="600 g")
    line = check([order])[0].shipments[0].customs.lines[0]
    assert (str(line.unit_value), line.unit_weight_g) == ("5.50", 200)

    assert order_for(**LONDON, items=ITEMS[:1]).conflicts == ["customs", "weight_g"]


def test_an_order_goes_in_two_boxes_each_with_its_customs_items(open_panel):
    order = order_for(**LONDON, items=ITEMS)
    panel = open_panel(order).press("add-box", street2="Unit 4")
    assert order.edits == {}
    panel = panel.press(box__0__weight="400 g", line__1__box="2")
    declared = [[line.sku for line in box.customs.lines] for box in check([order])[0].shipments]
    assert (declared, order.details.recipient.street2, order.problem_fields) == ([["MUG"], ["CAP"]], "Unit 4", "")

    panel.press("remove-box:2").press()
    [box] = check([order])[0].shipments
    assert [line.sku for line in box.customs.lines] == ["MUG", "CAP"]


def test_hold_release_cancel_and_reopen(open_panel):
    order = order_for()
    panel = open_panel(order).press("hold", hold_note="Call first", tags="gift, gift, rush")
    assert (order.status, order.reason_note, order.details.tags) == ("on_hold", "Call first", ("gift", "rush"))
    for button, status in (("release", "open"), ("cancel", "cancelled"), ("reopen", "open")):
        panel = panel.press(button)
        assert order.status == status


def test_release_ends_only_the_hold_that_was_shown(open_panel):
    order = order_for(state="unpaid")
    panel = open_panel(order)
    order_for(state="high_risk")
    assert "Look again first" in panel.press("release").text
    assert (order.status, order.reason) == ("on_hold", "high_risk")


def test_a_possible_duplicate_links_to_the_order_that_it_may_repeat(open_panel):
    first, second = order_for(""), order_for("SO-2")
    assert second.reason == "possible_duplicate"
    assert f'href="{first.get_absolute_url()}"' in open_panel(second).text


def test_orders_to_one_address_are_combined_and_separated(open_panel):
    first, second = order_for("A"), order_for("B", gift_message="For Bo")
    elsewhere = order_for("C", street1="1 Elm St")
    panel = open_panel(first)
    assert f"combine:{elsewhere.pk}" not in panel.text
    panel = panel.press(f"combine:{second.pk}")
    assert (first.weight_g, "For Bo" in panel.text) == (3000, True)

    panel = panel.press("separate")
    assert not Order.objects.exclude(combined_into=None).exists()

    actions.edit([second.pk], {"extra_boxes": [{"weight_g": 100}]})
    assert "cannot be combined" in panel.press(f"combine:{second.pk}").text


def test_the_full_page_redirects_after_saving_and_links_with_its_package(operator):
    order = order_for()
    url = order.get_absolute_url()
    assert operator.post(url, Panel(operator, order).values | {"street2": "Floor 2"}).url == url
    assert operator.post(url, {"opened": "["}).status_code == 400

    buy(order)
    order_for(state="cancelled")
    package, page = Package.objects.get(), operator.get(url).text
    assert package.get_absolute_url() in page
    assert package.get_warning_display() in page
    assert f'href="{url}"' in operator.get(package.get_absolute_url()).text


def test_buy_saves_what_was_typed_and_buys_only_what_was_shown(operator):
    order = order_for()
    url = order.get_absolute_url()
    operator.post(url, Panel(operator, order).values | {"do": "buy", "weight": "2 kg"}, follow=True)
    assert not Package.objects.exists()

    shown = Panel(operator, order).values | {"do": "buy"}
    first, second = (operator.post(url, shown, follow=True).redirect_chain[-1][0] for _click in range(2))
    package = Package.objects.get()
    assert (first, second, package.weight_g) == (*[package.batch.get_absolute_url()] * 2, 2000)
