"""A package whose order changed after its label was bought is stopped everywhere, until a person decides."""

import pytest

from labels.models import Label, Printer, PrintJob
from labels.purchase.actions import NotPossible
from packages_app.bench import runs
from packages_app.bench.options import PrintOptions
from packages_app.handovers import loading, scan_to_load
from packages_app.models import Bench, Handover, Order, Package
from packages_app.orders import actions
from packages_app.orders.following import follow_ups
from packages_app.orders.following.package_warnings import difference_of, ship_anyway
from packages_app.packages import actions as package_actions
from packages_app.packages import registration
from tests.packages_app.orders.samples import buy, order_for
from tests.packages_app.samples import shipment_input

NEW_STREET = "7 Moved Lane"


@pytest.fixture
def client(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("olga"))
    return client


@pytest.fixture
def batch(house, sender):
    return buy(order_for("SO-1"), order_for("SO-2", name="Bo Other"))


def package(reference="SO-1"):
    return Package.objects.filter(reference=reference).latest("pk")


def printed():
    return list(Package.objects.exclude(printed_at=None).values_list("reference", flat=True))


def decide(client, action, stopped, seen=None):
    fields = {"seen": seen or difference_of(stopped).digest, "token": "one"}
    return client.post(f"/packages/{stopped.pk}/{action}/", fields, follow=True).text


def test_pages_show_what_changed_and_no_print_includes_it(client, api, batch):
    order = order_for(street1=NEW_STREET)
    stopped = package()
    for path in (stopped.get_absolute_url(), order.get_absolute_url()):
        assert NEW_STREET in (page := client.get(path).text)
        assert "ship it anyway" in page
    for path in ("/", batch.get_absolute_url()):
        assert "The order changed after its label was bought" in client.get(path).text
    assert "Put the box aside" in client.post("/scan/", {"code": "SO-1"}).text
    client.post(f"/packages/{stopped.pk}/print/")
    assert printed() == []
    assert api.get(f"/api/v1/batches/{batch.pk}/labels.pdf")["Labelkeep-Stopped"] == "1"
    assert package().fetched_at is None
    assert api.post(f"/api/v1/batches/{batch.pk}/printed").json()["stopped"] == [stopped.pk]
    assert api.post(f"/api/v1/packages/{stopped.pk}/printed").status_code == 409
    assert "1 label was not printed" in client.post(f"/batches/{batch.pk}/print/", {"which": "all"}, follow=True).text
    assert printed() == ["SO-2"]


def test_shipping_anyway_is_recorded_and_lasts_until_the_order_changes_again(client, api, batch):
    order_for(street1=NEW_STREET)
    assert "has changed again" in decide(client, "ship-anyway", package(), seen="stale")
    assert "To be shipped anyway" in decide(client, "ship-anyway", package())
    order_for(street1=NEW_STREET, phone="212 555 0100")
    assert package().warning == ""
    order_for(street1=NEW_STREET, state="cancelled")
    assert api.get(f"/api/v1/packages/{package().pk}").json()["warning"] == "cancelled_after_label"
    assert api.post(f"/api/v1/packages/{package().pk}/ship-anyway").json()["warning"] is None


@pytest.mark.parametrize("voids_first", [False, True])
def test_one_step_buys_to_the_new_address_once(client, batch, voids_first):
    order_for(street1=NEW_STREET)
    old = package()
    if voids_first:
        client.post(f"/packages/{old.pk}/cancel/")
        follow_ups.follow_up_due()
        assert "Buy the order as it is now" in client.get(old.get_absolute_url()).text
    for _click in range(2):
        decide(client, "rebuy", old)
    assert [(each.status, each.warning) for each in old.order.packages.order_by("pk")] == [
        ("voided", ""),
        ("ready", ""),
    ]
    assert (package().recipient.street1, package().replaces) == (NEW_STREET, old)


def test_a_box_that_is_added_after_the_label_is_not_lost(client, batch):
    order_for(extra_boxes=[{"weight_g": 3000}])
    assert "more boxes than were bought" in client.get(package().get_absolute_url()).text
    decide(client, "rebuy", package())
    assert Package.objects.filter(reference="SO-1", status="ready", warning="").count() == 2


def test_nothing_is_voided_for_an_order_that_cannot_be_bought(client, batch):
    order_for(street1=NEW_STREET, postal_code="nowhere")
    assert "nothing was changed" in decide(client, "rebuy", package())
    assert package().status == "ready"


def test_a_label_that_waits_for_its_printer_is_taken_out_of_the_job(batch):
    bench = Bench(printer=Printer.objects.create(name="Zebra"))
    runs.start_run(batch.packages.all(), PrintOptions(bench, "olga"))
    order_for(state="cancelled")
    assert [page.label for page in PrintJob.objects.get(state="waiting").pages] == [package("SO-2").label_id]
    assert printed() == []


def test_the_truck_stops_it_and_closing_ships_the_orders(client, house, sender):
    lead = actions.combine([order_for("SO-1").pk, order_for("SO-3").pk])
    buy(lead, order_for("SO-2", name="Bo Other"), order_for("SO-4", name="Cy", extra_boxes=[{"weight_g": 9}]))
    truck = Handover.objects.create(name="Noon")
    loading.load(truck, [package().pk, package("SO-4").pk], "olga")
    order_for("SO-2", name="Bo Other", state="cancelled")
    order_for("SO-3", state="cancelled")
    assert scan_to_load.scan(truck, "SO-2", "olga").title == "Stopped"
    assert loading.load(truck, [package("SO-2").pk], "olga") == 0
    assert "These packages are stopped" in client.get(truck.get_absolute_url()).text
    with pytest.raises(loading.HandoverRefused):
        loading.close(truck, "olga")
    ship_anyway(package(), "olga")
    loading.close(truck, "olga")
    assert set(Order.objects.filter(status="shipped").values_list("reference", flat=True)) == {"SO-1", "SO-3"}


@pytest.mark.parametrize("change", [{"street1": NEW_STREET}, {"state": "cancelled"}])
def test_shipping_again_cannot_ignore_a_change_of_the_order(batch, change):
    order_for(**change)
    package_actions.void(package(), "olga")
    with pytest.raises(NotPossible):
        registration.store(shipment_input("SO-1"), in_place_of=package())
    assert Label.objects.count() == 2


def test_shipping_again_keeps_the_order_bought_and_the_old_row_is_exported_as_replaced(client, house, sender):
    batch = buy(order := order_for())
    package_actions.void(old := package(), "olga")
    follow_ups.follow_up_due()
    registration.store(shipment_input("SO-1"), in_place_of=old)
    follow_ups.follow_up_due()
    assert (order_for().status, package().order) == ("labelled", order)

    Package.objects.filter(pk=old.pk).update(status="cancelled")
    assert b'"replaced"' in exported(client, batch, "all")
    assert b"cancelled" not in exported(client, batch, "all")


def exported(client, batch, which):
    return client.post(f"/batches/{batch.pk}/results/", {"which": which}).content


def test_an_export_can_be_fetched_again(client, batch):
    first = exported(client, batch, "new")
    assert b"SO-1" in first
    assert b"SO-1" not in exported(client, batch, "new")
    link = f"/batches/{batch.pk}/results/{batch.exports.get().pk}.csv"
    assert link in client.get(batch.get_absolute_url()).text
    assert client.get(link).content == first
