import pytest

from labels.carriers import TRACKING_PAGES, Carrier, recognize, tracking_link
from labels.providers.connection import storable_link


@pytest.mark.parametrize(
    ("name", "carrier"),
    [
        ("usps", Carrier.USPS),
        ("stamps_com", Carrier.USPS),
        ("UPSDAP", Carrier.UPS),
        ("UPS® Ground", Carrier.UPS),
        ("FedExDefault", Carrier.FEDEX),
        ("DHLExpress", Carrier.DHL),
        ("DhlEcs", Carrier.DHL_ECOMMERCE),
        ("dhl_ecommerce", Carrier.DHL_ECOMMERCE),
        ("CanadaPost", Carrier.CANADA_POST),
        ("JadLog", Carrier.JADLOG),
        ("Upstate Couriers", None),
        ("Correos", None),
        ("", None),
    ],
)
def test_a_carrier_is_recognized_by_whole_words(name, carrier):
    assert recognize(name) == carrier


def test_the_providers_link_comes_before_the_carriers_page():
    assert tracking_link("https://t.example/1", "UPS", "1Z", False) == "https://t.example/1"
    assert tracking_link("", "UPS", "1Z 9&x", False) == "https://www.ups.com/track?tracknum=1Z9%26x"
    assert tracking_link("", "UPS", "1Z", True) == tracking_link("", "UPS", "", False) == ""
    assert tracking_link("", "Bike courier", "1", False) == ""


def test_every_carrier_has_a_plain_link():
    assert all(storable_link(TRACKING_PAGES[carrier] + "1") for carrier in Carrier)


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        "//t.example",
        "https://a:b@t.example/",
        "https://t.example/a b",
        "http://[",
        "",
        "https://t.example/" + "a" * 3000,
    ],
    ids=lambda url: url[:30],
)
def test_only_a_plain_web_address_is_kept(url):
    assert storable_link(url) == ""
