import pytest
from django.test import Client
from pytest_django.asserts import assertInHTML

from labelkeep.sandbox import Fault
from labels.models import Label
from packages_app.batches.results import export
from packages_app.models import Batch, FormPreferences, Package
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.duplicates import Duplicate
from packages_app.packages.registration import register
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import MAX_BOXES, validate_shipment
from packages_app.validation import Invalid
from tests.packages_app.postage import MUGS, TORONTO
from tests.packages_app.samples import at_once, details, shipment_input, typed

THREE = {"weight_unit": "lb", "box-2-weight": "2", "box-2-weight_unit": "kg", "box-7-weight": "300 g"}


def send_again(operator, url, **changes):
    form = operator.get(url).context["form"]
    return operator.post(url, {field.name: field.value() or "" for field in form} | changes)


def line(place, **changes):
    cells = {
        "description": "Mug",
        "quantity": 1,
        "unit_value": "4",
        "unit_weight_g": "1 g",
        "origin_country": "US",
        "hs_code": "691200",
    }
    return {f"line-{place}-{name}": value for name, value in (cells | changes).items()}


def test_three_boxes_sent_six_times_at_once_buy_three_labels(operator, provider, sandbox):
    def post(_):
        client = Client()
        client.cookies = operator.cookies
        return client.post("/register/", typed(**THREE))["Location"]

    assert len(set(at_once(6, post))) == 1
    shipments = [box.label.shipment for box in Package.objects.first().boxes]
    assert [(each.piece, each.pieces, each.weight_g) for each in shipments] == [(1, 3, 1500), (2, 3, 2000), (3, 3, 300)]
    assert len(set(sandbox.ledger.numbers_for("SO-1"))) == len(sandbox.ledger.sales) == 3
    with pytest.raises(Duplicate):
        register(shipment_input())


def test_one_bad_box_stores_none_and_so_do_too_many(operator, house):
    page = operator.post("/register/", typed(**THREE | {"box-7-weight": "heavy"}))
    assert 'id="id_box-7-weight_error"' in page.text

    for more, path in (([{"weight_g": 0}], "more_boxes.0.weight_g"), ([{"weight_g": 1}] * MAX_BOXES, "more_boxes")):
        with pytest.raises(Invalid) as raised:
            register(ShipmentInput.from_json(details() | {"more_boxes": more}))
        assert list(raised.value.problems) == [path]
    assert not Label.objects.exists()


def test_a_refused_box_is_fixed_alone_and_keeps_its_piece_and_notes(operator, provider, sandbox):
    sandbox.script(Fault.REFUSED)
    operator.post("/register/", typed(**THREE, invoice_number="123", notes="Fragile\r\nThis side up"))
    refused = Package.objects.get(status="needs_attention")

    send_again(operator, f"/packages/{refused.pk}/fix/", weight="4 kg")

    fixed = Package.objects.get(pk=refused.pk).label.shipment
    assert (fixed.piece, fixed.pieces, fixed.weight_g) == (refused.piece, 3, 4000)
    assert (fixed.invoice_number, fixed.notes) == ("123", ("Fragile", "This side up"))
    assert [box.status for box in refused.boxes] == ["ready"] * 3


def test_a_reshipped_box_is_not_a_duplicate_within_its_consignment(operator, house):
    second = register(ShipmentInput.from_json(details() | {"more_boxes": [{"weight_g": 20}]})).boxes[1]
    cancel_or_void(second, "test")

    send_again(operator, f"/packages/{second.pk}/reship/")

    assert [(box.piece, box.status) for box in second.boxes] == [(1, "ready"), (2, "voided"), (2, "ready")]


def test_each_box_declares_its_own_items(operator, post):
    sent = typed(**TORONTO, **line(0), currency="USD", **{"box-2-weight": "1 kg"})
    assert operator.post("/register/", sent).context["form"].customs_problem.startswith("Box 2:")
    assert "no such box" in operator.post("/register/", sent | line(1, box=3)).text
    assert 'id="id_line-1-unit_value_error"' in operator.post("/register/", sent | line(1, box=2, unit_value="x")).text

    operator.post("/register/", sent | line(150, box=2, description="Pen"))

    declared = [[each.description for each in box.customs.lines] for box in Package.objects.order_by("piece")]
    assert declared == [["Mug"], ["Pen"]]


def test_too_many_customs_lines_are_refused_and_not_truncated(sender, post):
    one = {"description": "Mug", "quantity": 1, "unit_value": "4", "unit_weight_g": 1, "origin_country": "US"}
    given = details(**TORONTO) | {"customs": {"currency": "USD", "lines": [one] * 101}}

    shipment, problems = validate_shipment(ShipmentInput.from_json(given), sender, post)

    assert shipment.customs is None
    assert "101 customs lines" in problems["customs"]


def test_a_return_swaps_the_addresses_and_is_a_duplicate_only_of_a_return(operator, provider, sandbox):
    url = f"/packages/{register(shipment_input()).pk}/return/"

    assert send_again(operator, url, token="one").url == send_again(operator, url, token="one").url
    assert "already registered" in send_again(operator, url).text

    back = Package.objects.get(is_return=True)
    assert (back.label.shipment.sender.name, back.label.shipment.recipient.name) == ("Ada Quill", "Dock 1")
    assert (back.recipient.name, back.reference, len(sandbox.ledger.sales)) == ("Ada Quill", "SO-1", 2)


def test_a_problem_with_a_returning_customer_is_shown_on_the_recipient_field(operator, house):
    assert "name" in operator.post("/register/", typed(name="山田", is_return="on")).context["form"].errors


def test_a_new_package_to_the_same_customer_takes_only_the_address(operator, house):
    customs = {"contents": "returned_goods", "currency": "CAD", "lines": [MUGS]}
    old = {"is_return": True, "customs": customs, "invoice_number": "123", "service": "Express", "notes": ["Broken"]}
    first = register(ShipmentInput.from_json(details(**TORONTO) | old))

    form, blank = (operator.get(url).context["form"] for url in (f"/packages/{first.pk}/again/", "/register/"))

    assert form.initial == blank.initial | first.recipient_fields
    assert form.lines == []


def test_a_further_box_is_never_weighed_in_a_unit_that_it_does_not_show(operator, house):
    page = operator.post("/register/", typed(weight_unit="lb", **{"box-2-weight": "3"}))

    assert "with its unit" in page.context["form"].boxes[0].errors["weight"][0]


def test_a_service_is_not_remembered_and_nor_is_a_provider_that_a_price_chose(operator, house):
    operator.post("/register/", typed(service="Express", provider=house.pk, provider_from_price="True"))
    FormPreferences.objects.update(choices=FormPreferences.objects.get().choices | {"service": "Stored earlier"})

    form = operator.get("/register/").context["form"]

    assert (Package.objects.get().service, form["service"].value(), form["provider"].value()) == ("Express", None, None)


def test_a_reshipped_row_has_its_new_number_in_its_batchs_results(operator, house, sender):
    batch, old = Batch.objects.create(provider=house, sender=sender), register(shipment_input())
    Package.objects.update(batch=batch, row=7)
    cancel_or_void(old, "test")

    send_again(operator, f"/packages/{old.pk}/reship/")

    new = Package.objects.get(status="ready")
    assert (new.row, new.label.group) == (7, batch.pk)
    assert new.label.tracking_number in [cell for row in export(batch, "olga", only_new=True) for cell in row]


def test_a_returns_page_names_the_customer_and_the_warehouse(operator, house):
    page = operator.post("/register/", typed(is_return="on"), follow=True).text
    assertInHTML("<dt>Returns to</dt><dd>Acme Parts, Austin</dd>", page)


def test_a_package_is_shown_in_the_units_that_it_was_typed_in(operator, house):
    parcel = {"weight": "2 lb 3 oz", "weight_unit": "lb", "length": 12, "width": 8, "height": 4.5, "size_unit": "in"}
    assert "12 × 8 × 4.5 in" in operator.post("/register/", typed(**parcel), follow=True).text
    assert "2 lb 3 oz" in operator.get("/packages/").text
