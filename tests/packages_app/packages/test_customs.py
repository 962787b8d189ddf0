import pytest

from labels.items import Item
from labels.shipment import Address
from packages_app.models import Package
from packages_app.packages.customs import draft_from_items
from packages_app.packages.registration import register
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import validate_shipment
from packages_app.validation.borders import crosses_border
from packages_app.validation.customs import clean_customs
from tests.packages_app.postage import MUGS, TORONTO
from tests.packages_app.samples import details, shipment_input, typed

LINE = {f"line-3-{name}": value for name, value in (MUGS | {"unit_weight_g": "100 g"}).items()}


def abroad(**line):
    return details(**TORONTO) | {"customs": {"currency": "USD", "lines": [MUGS | line]}}


def place(words):
    country, _space, detail = words.partition(" ")
    return Address(country=country, state=detail, postal_code=detail)


@pytest.mark.parametrize(
    ("one", "other", "crosses"),
    [
        ("US TX", "US NY", False),
        ("US TX", "US PR", False),
        ("DE", "FR 75001", False),
        ("IE", "GB BT1", False),
        ("GU", "US GU", False),
        ("US TX", "US AE", True),
        ("US TX", "US GU", True),
        ("DE", "GB SW1", True),
        ("ES 28001", "ES 35001", True),
        ("ES 38001", "ES 35001", False),
        ("FR 97110", "FR 97400", True),
        ("DK 1050", "DK 3900", True),
        ("IT 00184", "IT 47890", True),
        ("IT 00184", "IT 00120", True),
        ("GB SW1", "GB GX11", True),
    ],
)
def test_borders(one, other, crosses):
    assert crosses_border(place(one), place(other)) == crosses_border(place(other), place(one)) == crosses


def test_only_a_carrier_requires_customs(sender, post, house, provider):
    problems = [set(validate_shipment(shipment_input(**TORONTO), sender, each)[1]) for each in (post, house, provider)]
    assert problems == [{"customs"}, set(), set()]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("unit_value", value) for value in ("0", "-1", "1.234", "1e3", "NaN", "1,2,3")],
        ("description", " "),
        ("quantity", 0),
        ("unit_weight_g", -1),
        ("origin_country", "Atlantis"),
        ("hs_code", "69"),
    ],
)
def test_a_bad_line_is_named(sender, post, field, value):
    assert set(validate_shipment(ShipmentInput.from_json(abroad(**{field: value})), sender, post)[1]) == {
        f"customs.lines.0.{field}"
    }


def test_the_lines_may_weigh_as_much_as_the_package_but_no_more(sender, post):
    assert not validate_shipment(ShipmentInput.from_json(abroad(unit_weight_g=500)), sender, post)[1]
    assert (
        "3 lb 5 oz" in validate_shipment(ShipmentInput.from_json(abroad(unit_weight_g=501)), sender, post)[1]["customs"]
    )


def test_drafted_customs_share_the_weight_and_block_only_when_required(sender, post, house):
    items = [Item(description="Mug", quantity=2, weight_g=300), Item(description="Pen", quantity=3)]
    drafted = {"customs": draft_from_items(items, weight_g=1500, sender=sender)}
    assert [(line.unit_weight_g, line.unit_value) for line in drafted["customs"].lines] == [(300, "")] * 2

    assert (
        "customs.lines.1.unit_value"
        in validate_shipment(ShipmentInput.from_json(details(**TORONTO) | drafted), sender, post)[1]
    )
    assert not validate_shipment(ShipmentInput.from_json(details(**TORONTO) | drafted), sender, house)[1]
    assert not validate_shipment(ShipmentInput.from_json(details() | drafted), sender, post)[1]


def test_the_form_puts_a_problem_beside_its_line_and_keeps_what_was_typed(operator, post):
    for field, value in (("unit_value", "much"), ("unit_weight_g", "heavy")):
        reply = operator.post("/register/", typed(**TORONTO, currency="usd", **LINE | {f"line-3-{field}": value}))
        assert list(reply.context["form"].lines[0].errors) == [field]
        assert f'value="{value}"' in reply.text
    assert "List what is in it" in operator.post("/register/", typed(**TORONTO)).text
    assert not Package.objects.exists()


def test_fix_shows_the_lines(operator, post, carrier):
    carrier.down = True
    page = operator.get(f"/packages/{register(ShipmentInput.from_json(abroad())).pk}/fix/").text
    assert all(f'value="{value}"' in page for value in ("Mug", "4.10", "3.53 oz", "USD"))


def test_the_api_takes_customs_and_serves_the_forms_until_the_void(api, operator, post):
    def send(body):
        return api.post("/api/v1/packages", body, content_type="application/json").json()

    assert set(send(details(**TORONTO))["fields"]) == {"customs"}
    package = send(abroad(unit_value=4.1) | {"service": "Cheapest"})
    assert (package["has_forms"], package["price"], package["customs"]["lines"][0]["unit_value"]) == (
        True,
        "6.25",
        "4.10",
    )
    forms = f"/api/v1/packages/{package['id']}/forms.pdf"
    assert api.get(forms).content.startswith(b"%PDF")
    assert api.get(f"/api/v1/packages/{send(details('HOME'))['id']}/forms.pdf").json()["code"] == "no_forms"

    operator.post(f"/packages/{package['id']}/cancel/")
    assert api.get(forms).status_code == operator.get(f"/packages/{package['id']}/forms.pdf").status_code == 409


@pytest.mark.parametrize("value", ["12.50", "", "twelve", "0", "NaN", "1.23456"])
def test_a_stored_declaration_is_read_back_as_it_was_given(value):
    customs, _problems = clean_customs(ShipmentInput.from_json(abroad(unit_value=value)).customs, None)
    field = Package._meta.get_field("customs")

    stored = field.get_prep_value(customs)

    assert stored["lines"][0]["unit_value"] == value
    assert field.to_python(stored) == customs
