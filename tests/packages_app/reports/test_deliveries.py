from datetime import timedelta

from django.utils import timezone

from labels import tracking
from labels.models import Tracking
from packages_app.models import Package
from packages_app.packages import actions
from packages_app.packages.registration import register
from tests.packages_app.samples import shipment_input

URL = "/reports/deliveries/"


def tracked(package, stage, days_ago):
    moved_at = timezone.now() - timedelta(days=days_ago)
    label = package.label
    Tracking.objects.create(label=label, provider=label.provider, stage=stage, moved_at=moved_at, checked_at=moved_at)
    return package


def parcel(reference, stage, days_ago):
    return tracked(register(shipment_input(reference)), stage, days_ago)


def listed(client, group):
    return [each.reference for each in client.get(URL, {"show": group}).context["packages"]]


def test_each_parcel_is_in_one_group_until_it_is_dealt_with(operator, house):
    parcel("MOVING", "in_transit", 4.9), parcel("NEW", "pre_transit", 1), parcel("THERE", "delivered", 9)
    lost, unused = parcel("LOST", "in_transit", 5.1), parcel("UNUSED", "pre_transit", 6)
    parcel("DAMAGED", "problem", 1), parcel("BACK", "returned", 2)
    Package.objects.filter(pk=parcel("RETURN", "pre_transit", 20).pk).update(is_return=True)
    assert [listed(operator, group) for group in ("in_transit", "delivered", "problem", "no_scan")] == [
        ["MOVING"],
        ["THERE"],
        ["DAMAGED", "BACK"],
        ["LOST", "UNUSED"],
    ]
    assert operator.get("/").context["summary"].without_scan.number == 2
    register(shipment_input("LOST"), replacement_for=lost)
    actions.cancel_or_void(unused, "olga")
    assert listed(operator, "no_scan") == []


def test_a_parcel_that_the_carrier_delivers_says_so(operator, provider, clock):
    package = register(shipment_input("SO-1"))
    clock.shift(10 * 86_400)
    tracking.refresh_due()
    assert listed(operator, "delivered") == ["SO-1"]
    assert package.label.bought_at < Tracking.objects.get().moved_at < timezone.now() - timedelta(days=1)
    for url in ("/", "/packages/", package.get_absolute_url()):
        assert '<span class="badge success">Delivered</span>' in operator.get(url).text
    assert "Ready to print" not in operator.get(package.get_absolute_url()).text
