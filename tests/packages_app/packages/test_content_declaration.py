"""A parcel within Brazil goes with its NF-e key, or else with a declaration of its contents."""

from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from labelkeep.cli import site_file
from packages_app.models import Sender
from packages_app.orders.resolving.checking import check
from packages_app.packages.senders import save_sender
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import validate_shipment
from tests.labels.providers.test_melhorenvio import NFE_KEY
from tests.packages_app.orders.samples import buy, order_for
from tests.support.labels import run_for
from tests.support.stand_ins import melhorenvio
from tests.support.stand_ins.melhorenvio import RECIPIENT, SENDER

PARCEL = {"recipient": RECIPIENT.to_json(), "weight_g": 500, "length_mm": 200, "width_mm": 150, "height_mm": 100}
MUG = {"description": "Caneca", "quantity": 2, "value": "39.90"}


@pytest.fixture
def carrier():
    with melhorenvio.Provider() as running:
        yield running


@pytest.fixture
def provider(make_provider, carrier):
    save_sender(SENDER.to_json())
    return make_provider("Melhor Envio", carrier, kind="melhorenvio", is_default=True)


def test_an_orders_items_are_its_declaration_unless_it_has_an_invoice(provider):
    orders = [order_for("1", items=[MUG], **PARCEL), order_for("2", items=[MUG], invoice_key=NFE_KEY, **PARCEL)]
    declared, invoiced = check(orders)
    assert (declared.problems, invoiced.problems) == ({}, {})
    contents = declared.shipments[0].customs
    assert (contents.currency, contents.lines[0].total_value) == ("BRL", Decimal("79.80"))
    assert (invoiced.shipments[0].invoice_number, invoiced.shipments[0].customs) == (NFE_KEY, None)


def test_an_order_with_neither_asks_for_its_contents(provider, admin_client):
    order = order_for(**PARCEL)
    assert list(check([order])[0].problems) == ["customs"]
    page = admin_client.get(reverse("orders:detail", args=[order.pk])).content.decode()
    assert ("Content declaration" in page, 'name="line-0-description"' in page) == (True, True)


@pytest.mark.parametrize("invoice_number", ["", NFE_KEY])
def test_typed_items_need_a_value_but_no_weight(provider, invoice_number):
    customs = {"lines": [{"description": "Caneca", "quantity": 1}]}
    given = ShipmentInput.from_json(PARCEL | {"customs": customs, "invoice_number": invoice_number})
    assert list(validate_shipment(given, Sender.objects.get(), provider)[1]) == ["customs.lines.0.unit_value"]


def test_a_paid_label_that_is_not_made_can_be_retried_but_not_edited(provider, carrier, clock, admin_client):
    carrier.replies["generate"].append((422, {"error": "NF-e não autorizada."}))
    batch = buy(order_for(invoice_key=NFE_KEY, **PARCEL))
    run_for(clock, 1, provider)
    page = admin_client.get(reverse("packages:detail", args=[batch.packages.get().pk])).content.decode()
    assert ("The label is paid, but not made" in page, "NF-e não autorizada." in page) == (True, True)
    assert [f'id="{name}"' in page for name in ("retry", "fix", "upload")] == [True, False, False]


def test_the_site_file_takes_the_state_registration_and_the_provider(db):
    table = {"name": "ME", "kind": "melhorenvio", "api_key": melhorenvio.token(), "contact_email": "ti@ipe.test"}
    site_file.apply({"sender": SENDER.to_json(), "providers": [table]})
    assert Sender.objects.get().address == SENDER
    with pytest.raises(ValidationError, match="ISENTO"):
        save_sender(SENDER.to_json() | {"state_registration": "12"})
