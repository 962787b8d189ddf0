import pytest
from django.test import Client

from labels.models import Label
from packages_app.models import Package
from packages_app.packages.registration import register
from tests.packages_app.samples import at_once, shipment_input, typed


def test_registering_leads_to_the_label(operator, provider, sandbox):
    page = operator.post("/register/", typed(length="30", width="20,5", height="4 in"), follow=True)

    package = Package.objects.get()
    assert (package.weight_g, package.length_mm, package.width_mm, package.height_mm) == (1500, 300, 205, 102)
    assert (package.status, package.created_by) == ("ready", "olga")
    assert sandbox.ledger.numbers_for("SO-1")[0] in page.text


def test_twelve_posts_at_once_buy_one_label_and_land_on_it(operator, provider, sandbox):
    sandbox.switches.latency_s = 0.2

    def post(_):
        client = Client()
        client.cookies = operator.cookies
        return client.post("/register/", typed(reference=""))["Location"]

    assert set(at_once(12, post)) == {Package.objects.get().get_absolute_url()}
    assert len(sandbox.ledger.sales) == 1


def test_a_form_changed_after_back_is_a_new_package(operator, house):
    operator.post("/register/", typed(reference=""))
    operator.post("/register/", typed(reference="", name="Bo Marsh"))
    operator.post("/register/", typed(reference="", name="Bo Marsh"))

    assert [package.recipient.name for package in Package.objects.order_by("pk")] == ["Ada Quill", "Bo Marsh"]


def test_a_duplicate_is_stopped_and_can_be_shipped_again_on_purpose(operator, house):
    earlier = register(shipment_input())
    register(shipment_input("SO-2"))

    assert f'href="{earlier.get_absolute_url()}"' in operator.post("/register/", typed()).text
    assert "already registered" in operator.post("/register/", typed(reference="SO-2", ship_again="SO-1")).text
    assert Package.objects.count() == 2

    operator.post("/register/", typed(ship_again="SO-1"))
    assert Package.objects.filter(reference="SO-1").count() == 2


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("weight", ""),
        ("weight", "0 kg"),
        ("weight", "5"),
        ("postal_code", "ABC"),
        ("name", "山田"),
        ("country", "XX"),
        ("reference", "R" * 101),
        ("length", "long"),
    ],
)
def test_a_problem_is_shown_on_its_field_and_nothing_typed_is_lost(operator, house, field, value):
    page = operator.post("/register/", typed(street2='<b>"Rear"</b>', **{field: value}))

    assert field in page.context["form"].errors
    assert f'id="id_{field}_error"' in page.text
    assert 'value="&lt;b&gt;&quot;Rear&quot;&lt;/b&gt;"' in page.text
    assert not Label.objects.exists()


def test_the_house_provider_is_named_as_not_postage(operator, house):
    assert "own (not postage)" in operator.get("/register/").text


def test_without_a_provider_the_form_says_so(operator):
    assert "No label provider" in operator.post("/register/", typed()).text


def test_fixing_a_refused_package_twice_buys_one_label_and_keeps_its_history(operator, refused, sandbox):
    url = f"/packages/{refused.pk}/fix/"
    assert 'value="90 Church St"' in operator.get(url).text
    fixed = typed(reference="REFUSED", street1="1 Elm St", label_id=refused.label_id)

    operator.post(url, fixed)
    page = operator.post(url, fixed, follow=True)

    assert [sale.shipment["recipient"]["street1"] for sale in sandbox.ledger.sales] == ["1 Elm St"]
    assert Package.objects.get().status == "ready"
    assert {"Edited", "Buy at acme: refused", "Label ready"} <= {e.title for e in page.context["history"].entries}
    assert "Someone else changed" in operator.post(url, fixed | {"street1": "2 Elm St"}).text


def test_a_fix_cannot_take_another_packages_reference(operator, refused):
    register(shipment_input("TAKEN"))

    page = operator.post(f"/packages/{refused.pk}/fix/", typed(reference="TAKEN", label_id=refused.label_id))

    assert "already registered" in page.text
    refused.refresh_from_db()
    assert (refused.reference, refused.status, refused.label.status) == (
        "REFUSED",
        "needs_attention",
        "needs_attention",
    )
