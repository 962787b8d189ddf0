from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from labels.models import Estimate, Label, Quote, Tracking, Void
from labels.money import Money
from packages_app.models import Package
from packages_app.packages.registration import register
from tests.packages_app.postage import quote_of
from tests.packages_app.samples import shipment_input, typed


def prices(client, **changes):
    return client.post("/prices/", typed(**changes)).text


def test_prices_need_a_place_and_a_weight_but_no_name(operator, post, carrier):
    assert not prices(operator, weight="").strip()
    assert not prices(operator, postal_code="1").strip()
    assert not carrier.requests

    page = prices(operator, name="")
    assert all(words in page for words in ("Live", "USPS Priority", "9.50", "2 days", "Cheapest", "Fastest"))
    assert not Package.objects.exists()


def test_a_provider_that_is_down_shows_its_last_quote_then_an_estimate_then_a_notice(operator, post, carrier):
    prices(operator)
    Quote.objects.update(at=timezone.now() - timedelta(days=1))
    Estimate.objects.create(provider=post, service="USPS Ground", up_to_g=3000, amount=8, currency="USD")
    carrier.down = True

    assert "Last quote" in prices(operator)
    assert "Estimate" in prices(operator, weight="2 kg")
    assert quote_of(operator, "USPS Ground", weight="2 kg") == ""
    assert "post gave no prices" in prices(operator, weight="9 kg")


def test_a_provider_that_is_known_to_refuse_says_why_and_is_not_asked(operator, make_provider, carrier):
    make_provider("boxes", carrier, kind="shippo")
    assert "length, width and height" in prices(operator)
    assert not carrier.requests


@pytest.mark.parametrize(
    ("changes", "quoted"),
    [
        ({}, Money(Decimal("9.50"), "USD")),
        ({"name": "Someone Else"}, Money(Decimal("9.50"), "USD")),
        ({"weight": "2 kg"}, None),
        ({"postal_code": "10008"}, None),
        ({"service": "UPS Express"}, None),
        ({"quote": "9.50"}, None),
    ],
)
def test_a_quote_counts_only_for_what_it_was_shown_for(operator, post, changes, quoted):
    chosen = {"service": "USPS Priority", "quote": quote_of(operator, "USPS Priority")}
    operator.post("/register/", typed(**chosen | changes))
    assert Label.objects.get().shipment.quoted == quoted


def test_a_price_that_arrives_within_a_double_click_buys_no_second_label(operator, post):
    for quote in ("", quote_of(operator, "fastest")):
        operator.post("/register/", typed(reference="", service="fastest", quote=quote))
    assert Label.objects.get().price == Decimal("31.00")


def test_a_price_far_above_its_quote_shows_both_and_waits_for_approval(operator, api, post, carrier):
    quote = quote_of(operator, "USPS Priority")
    carrier.offers = [("USPS", "Priority", Decimal("19.00"), 2)]
    page = operator.post("/register/", typed(service="USPS Priority", quote=quote), follow=True).text
    url = Package.objects.get().get_absolute_url()
    assert all(words in page for words in ("Approve this price?", "19.00\xa0USD", "9.50\xa0USD"))
    assert api.get(f"/api/v1{url}".rstrip("/")).json()["reason_code"] == "price"

    for wrong in ("9.50", "NaN", ""):
        assert "Approve this price?" in operator.post(f"{url}approve/", {"price": wrong}, follow=True).text
    for _click in range(2):
        page = operator.post(f"{url}approve/", {"price": "19.00"}, follow=True).text
        assert "Ready to print" in page
        assert "no longer" not in page
    reply = api.get(f"/api/v1{url}".rstrip("/")).json()
    assert (reply["price"], reply["currency"], reply["has_forms"]) == ("19.00", "USD", False)


def test_address_advice_is_asked_once_and_is_silent_while_the_provider_is_down(operator, post, carrier):
    for _time in range(2):
        assert "90 Church Street" in operator.post("/address-advice/", typed()).text
    assert len(carrier.requests) == 1

    carrier.down = True
    assert not operator.post("/address-advice/", typed(street1="1 Elm St")).text.strip()


def test_void_and_reship_voids_once_and_buys_one_label_however_often_it_is_pressed(operator, post):
    url = register(shipment_input("")).get_absolute_url()
    assert operator.get(f"{url}reship/").url == url

    pages = [operator.post(f"{url}cancel/?then=reship", follow=True) for _click in range(2)]
    assert (Label.objects.count(), Void.objects.count()) == (1, 1)
    assert "Refund of 6.25" in operator.get(url).text
    for page in pages:
        form = page.context["form"]
        operator.post(f"{url}reship/", {field.name: field.value() or "" for field in form})
    assert list(Package.objects.order_by("pk").values_list("status", "weight_g")) == [("voided", 1500), ("ready", 1500)]


def test_the_last_known_tracking_is_shown_with_its_time_and_a_refresh_is_asked_for(operator, post):
    url, earlier = register(shipment_input()).get_absolute_url(), timezone.now() - timedelta(hours=2)
    Label.objects.update(bought_at=earlier)
    scans = [{"at": None, "description": "<Sorted>", "place": "Austin"}]
    Tracking.objects.update(stage="in_transit", scans=scans, checked_at=earlier)

    assert all(words in operator.get(url).text for words in ("In transit", "&lt;Sorted&gt;", "As known on"))
    assert Tracking.objects.get().due_at < timezone.now()

    Tracking.objects.update(last_error="No answer.")
    assert all(words in operator.get(url).text for words in ("&lt;Sorted&gt;", "failed: No answer."))


def test_unused_postage_is_linked_until_it_is_voided(operator, post):
    package, earlier = register(shipment_input()), timezone.now() - timedelta(days=5)
    assert "/packages/unused/" not in operator.get("/packages/").text
    Label.objects.update(test=False, bought_at=earlier)
    Tracking.objects.update(created_at=earlier)

    assert all("/packages/unused/" in operator.get(url).text for url in ("/", "/packages/"))
    assert package.label.tracking_number in operator.get("/packages/unused/").text
    assert "No unused labels" in operator.post(f"/packages/{package.pk}/cancel/?then=unused", follow=True).text


def test_house_labels_have_no_line_about_prices(operator, house):
    assert not prices(operator).strip()
