"""Options, and the checks that stop a label which a carrier would refuse or misprint."""

from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse

from labelkeep.cli import site_file
from labels.models import Label, Provider
from labels.money import Money
from labels.options import ShipmentOptions, Signature
from labels.pricing.offers import lane_of
from labels.pricing.services import known_services
from labels.providers.http.protocol import shipment_json
from labels.providers.printable import rewrites
from labels.purchase.moving import move
from labels.purchase.provider_changes import save_provider
from packages_app.models import Package, Product, Sender
from packages_app.packages import registration
from packages_app.packages.address_check import residential_token
from packages_app.packages.api.schemas import NewPackage, StoredPackage
from packages_app.packages.forms import PackageForm, prefilled
from packages_app.packages.history import package_history
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import validate_shipment
from packages_app.validation import Invalid, clean_address
from tests.packages_app.samples import typed
from tests.support.labels import RECIPIENT, shipment

HOME = RECIPIENT.to_json() | {"company": ""}
SEOUL = {
    "name": "김민준 🎉",
    "street1": "세종대로 110",
    "city": "중구",
    "state": "서울특별시",
    "postal_code": "04524",
    "country": "KR",
}
BERLIN = {"name": "Jörg Weiß", "street1": "Hauptstraße 5", "city": "Berlin", "postal_code": "10115", "country": "DE"}
MUG = {"description": "Mug", "quantity": 1, "unit_value": "20", "unit_weight_g": 100, "origin_country": "US"}
INSURED = {"signature": "adult", "insurance": {"amount": "120.00", "currency": "USD"}}


@pytest.fixture
def carrier(sender):
    """It is never called: these tests store packages, and start no purchase."""
    provider = Provider(name="Post", kind="easypost", url="http://127.0.0.1:9", api_key="key")
    save_provider(provider)
    return provider


def given(recipient=HOME, **fields):
    return ShipmentInput.from_json({"recipient": recipient, "weight_g": 500} | fields)


def declared(currency="USD", contents="merchandise", **line):
    return {"currency": currency, "contents": contents, "lines": [MUG | line]}


def checked(provider, *args, **fields):
    return validate_shipment(given(*args, **fields), Sender.objects.get(), provider)


def test_an_option_that_cannot_be_honored_is_refused_by_field_and_stops_a_move(carrier, house):
    assert list(checked(house, options=INSURED)[1]) == ["options.insurance", "options.signature"]
    registration.store(given(options=INSURED), provider=carrier)
    result = move(Label.objects.all(), house, "admin")
    assert result.count == 0
    assert "does not offer this option: Signature" in result.skipped[0][1]


def test_a_label_system_honors_the_options_that_its_admin_names(sender):
    system = Provider(name="Own", kind="http", url="http://127.0.0.1:9")
    system.adapter_settings = {"honored_options": "signature"}
    assert list(checked(system, options=INSURED)[1]) == ["options.insurance"]
    system.adapter_settings |= {"request_expression": "{to: recipient}"}
    assert "honored_options" in system.adapter.check_settings(system)


def test_quotes_are_kept_apart_by_options_and_kind_of_address():
    plain = shipment()
    others = [
        replace(plain, options=ShipmentOptions(signature=Signature.ADULT)),
        replace(plain, options=ShipmentOptions(insurance=Money(Decimal(5), "USD"))),
        replace(plain, residential=not plain.customer_is_residential),
    ]
    assert len({lane_of(each) for each in (plain, *others)}) == 4


def test_the_latin_spelling_that_is_offered_is_accepted(carrier):
    customs = declared(hs_code="691200")
    stopped, problems = checked(carrier, SEOUL, customs=customs)
    offered = {path.removeprefix("recipient."): each.text for path, each in rewrites(carrier.adapter, stopped).items()}
    assert (offered["name"], offered["state"]) == ("Gim Minjun", "Seoul")
    assert "“Gim Minjun”" in problems["recipient.name"]
    assert checked(carrier, SEOUL | offered, customs=customs)[1] == {}
    assert checked(carrier, BERLIN, customs=customs)[1] == {}


@pytest.mark.parametrize(
    ("field", "text", "latin"),
    [
        ("street1", "세종대로 110", "Sejongdaelo 110"),
        ("name", "王小明", "Wang Xiao Ming"),
        ("name", "Иван Ким", "Ivan Kim"),
    ],
)
def test_a_latin_spelling_keeps_words_apart(carrier, field, text, latin):
    parcel = shipment(recipient=replace(RECIPIENT, **{field: text}))
    assert rewrites(carrier.adapter, parcel)[f"recipient.{field}"].text == latin


def test_a_long_street_is_stopped_with_a_wrap_that_loses_no_word(carrier):
    address = HOME | {"street1": "12345 Martin Luther King Junior Boulevard Northwest", "street2": "Apt 4"}
    stopped, problems = checked(carrier, address)
    offered = [each.text for each in rewrites(carrier.adapter, stopped).values()]
    assert offered == ["12345 Martin Luther King Junior", "Boulevard Northwest, Apt 4"]
    assert list(problems) == ["recipient.street1"]


def test_usps_needs_a_tariff_code_for_goods_and_it_is_typed_once(carrier):
    with pytest.raises(Invalid, match="hs_code"):
        registration.store(given(BERLIN, customs=declared(sku="MUG")))
    assert checked(carrier, BERLIN, customs=declared(contents="gift"))[1] == {}
    assert checked(carrier, BERLIN, customs=declared(), service="UPS Worldwide Saver")[1] == {}
    registration.store(given(BERLIN, customs=declared(sku="MUG", hs_code="6912.00")))
    assert Product.objects.get().hs_code == "691200"
    assert registration.store(given(BERLIN, customs=declared(sku="MUG"))).customs.lines[0].hs_code == "691200"


def test_tax_numbers_are_sent_only_where_they_apply(carrier, house, sender):
    numbers = {"ioss_number": "im 3720000001", "eori_number": "GB123456789000"}
    site_file.apply({"sender": sender.address_fields | numbers})

    def sent(provider, *args, **fields):
        return checked(provider, *args, **fields)[0].options.in_use

    assert sent(carrier, BERLIN, customs=declared()) == {"ioss_number", "eori_number"}
    assert sent(carrier, BERLIN, customs=declared("EUR", unit_value="151")) == {"eori_number"}
    assert sent(carrier, BERLIN, customs=declared(unit_value="170")) == {"ioss_number", "eori_number"}
    assert sent(carrier, BERLIN, customs=declared(unit_value="300")) == {"eori_number"}
    assert sent(carrier, SEOUL, customs=declared()) == {"eori_number"}
    assert sent(carrier, options={"duties_paid_by": "sender"}) == sent(house, BERLIN, customs=declared()) == set()
    assert sent(carrier, BERLIN, customs=declared(), is_return=True) == set()
    with pytest.raises(site_file.InvalidSiteFile, match="ioss_number"):
        site_file.apply({"sender": sender.address_fields | {"ioss_number": "123"}})


def test_a_sender_that_a_later_provider_would_refuse_is_reported(sender):
    Sender.objects.update(address_fields=sender.address_fields | {"phone": ""})
    lines = site_file.apply({"providers": [{"name": "Shippo", "kind": "shippo", "api_key": "shippo_test_1"}]})
    assert "phone number" in lines[-1]


def test_the_history_tells_of_a_price_that_differs(carrier):
    package = registration.store(given(quoted={"amount": "7.00", "currency": "USD"}))
    package.label.bought_at, package.label.currency = package.created_at, "USD"
    for price, is_told in (("7.00", False), ("7.40", True)):
        package.label.price = Decimal(price)
        assert (
            "The price changed" in [entry.title for entry in package_history(package, for_admin=False).entries]
        ) == is_told


def test_the_address_checks_answer_holds_only_for_the_address_that_was_checked(carrier):
    posted = HOME | {"weight": "1 kg", "residential": residential_token(False, clean_address(HOME)[0])}
    forms = [PackageForm(posted), PackageForm(posted | {"street1": "1 Other St"})]
    assert [form.is_valid() and form.shipment_input.residential for form in forms] == [False, None]


def test_options_are_shown_and_kept_for_a_fix_but_not_for_another_package(carrier, operator):
    body = NewPackage.model_validate({"recipient": BERLIN, "reference": "1", "weight_g": 500, "options": INSURED})
    registration.store(replace(body.to_input(), recipient=RECIPIENT))
    package = Package.objects.get()
    assert StoredPackage.of(package).options == INSURED
    assert "Adult signature" in operator.get(package.get_absolute_url()).text
    fix = operator.get(reverse("packages:fix", args=[package.pk])).context["form"]
    assert (fix["signature"].value(), fix["insurance"].value()) == ("adult", "120.00")
    assert not prefilled.return_form(package, {}).shows_options
    assert not prefilled.repeat_form(package, {}).shows_options


def test_services_are_listed_before_the_first_quote(carrier, operator):
    assert "USPS Ground Advantage" in known_services(carrier)
    assert '<option value="USPS Priority">' in operator.get(reverse("packages:register")).text


def test_a_label_made_without_the_senders_tax_numbers_does_not_move_to_a_carrier(carrier, provider):
    Sender.objects.update(ioss_number="IM3720000001")
    package = registration.store(given(BERLIN, customs=declared(hs_code="691200")), provider=provider)
    assert "tax_numbers" not in str(shipment_json(package.label.shipment))
    result = move(Label.objects.all(), carrier, "admin")
    assert (result.count, "tax numbers" in result.skipped[0][1]) == (0, True)


def test_a_fix_by_the_api_keeps_the_options_unless_it_gives_some(transactional_db, carrier, api):
    Provider.objects.update(paused=True)
    url = f"/api/v1/packages/{registration.store(given(options=INSURED)).pk}/fix"
    body = {"recipient": HOME, "reference": "1", "weight_g": 600}
    assert api.post(url, body, content_type="application/json").json()["options"] == INSURED
    assert api.post(url, body | {"options": {}}, content_type="application/json").json()["options"] == {}


def test_an_adapters_objection_to_an_option_is_shown_on_its_field(carrier, operator):
    posted = typed(provider=carrier.pk, insurance="50", insurance_currency="EUR")
    form = operator.post(reverse("packages:register"), posted).context["form"]
    assert (form.errors, form.shows_options) == ({"insurance": ["EasyPost insures only values in US dollars."]}, True)
