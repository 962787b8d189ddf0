import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from packages_app.models import BoxPreset, Package, Sender
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.autofill.address_book import suggest
from packages_app.packages.autofill.units import size_text, weight_text
from packages_app.packages.registration import register
from packages_app.validation import parse_length, parse_weight
from tests.packages_app.samples import SENDER, shipment_input, typed


def streets(text):
    return [package.recipient.street1 for package in suggest(text)]


def test_the_forms_and_the_apis_recipients_are_each_suggested_once_newest_first(operator, house):
    register(shipment_input("A", street1="1 Elm St"))
    operator.post("/register/", typed(reference="B"))
    latest = register(shipment_input("C"))

    for text in ("ad", "QUÍ", "1000"):
        assert streets(text) == ["90 Church St", "1 Elm St"]
    assert suggest("ada")[0] == latest
    assert streets("a") == streets("ae") == []


def test_a_recent_customer_of_the_form_is_found_among_many_names_that_start_alike(operator, house):
    for letter in "abcdefgh":
        register(shipment_input(letter, name=f"Ada {letter}"))
    operator.post("/register/", typed(name="Ada Zed"))

    assert suggest("ada")[0].recipient.name == "Ada Zed"


def test_a_forgotten_address_is_not_suggested_until_something_new_is_sent_to_it(operator, house):
    register(shipment_input("A"))
    operator.post("/register/", typed())
    operator.post(f"/packages/{Package.objects.last().pk}/forget/")
    assert streets("ada") == []

    operator.post("/register/", typed(reference="SO-2"))
    assert streets("ada") == ["90 Church St"]


def test_the_address_of_a_voided_label_is_not_suggested(operator, house):
    operator.post("/register/", typed())
    cancel_or_void(Package.objects.get(), "test")

    assert streets("ada") == []


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's plans.")
def test_no_query_reads_a_whole_table(operator, house):
    operator.post("/register/", typed())
    with CaptureQueriesContext(connection) as queries:
        assert suggest("ada")

    for query in list(queries):
        plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall())
        assert "SCAN" not in plan


@pytest.mark.parametrize("unit", ["kg", "g", "lb", "oz"])
def test_a_stored_weight_reads_back_exactly(unit):
    for grams in [*range(1, 3000, 7), 1_999_999, 2_000_000]:
        assert parse_weight(weight_text(grams, unit), unit) == grams
    assert weight_text(992, "lb") == "2 lb 3 oz"


@pytest.mark.parametrize("unit", ["cm", "in"])
def test_a_stored_size_reads_back_exactly(unit):
    for millimetres in [*range(1, 1500), 9999, 10_000]:
        assert parse_length(size_text(millimetres, unit), unit) == millimetres
    assert size_text(305, "in") == "12"


def test_the_next_form_opens_with_this_operators_choices(operator, house, django_user_model):
    depot = Sender.objects.create(title="Depot", address_fields=SENDER)
    operator.post("/register/", typed(weight="12", weight_unit="oz", size_unit="cm", sender=depot.pk))

    form = operator.get("/register/").context["form"]
    assert Package.objects.get().weight_g == 340
    assert [form[name].value() for name in ("weight_unit", "size_unit", "sender")] == ["oz", "in", str(depot.pk)]
    operator.force_login(django_user_model.objects.create_user("other"))
    assert operator.get("/register/").context["form"]["weight_unit"].value() == "lb"


def test_a_size_saved_from_the_form_can_be_chosen_and_is_never_overwritten(operator, house):
    sizes = {"length": "30", "width": "20", "height": "10", "preset_name": "Small"}
    operator.post("/register/", typed(**sizes))
    operator.post("/register/", typed(reference="SO-2", preset=BoxPreset.objects.get().pk))
    clash = operator.post("/register/", typed(reference="SO-3", **sizes | {"height": "11"}))

    assert list(Package.objects.values_list("length_mm", "height_mm")) == [(300, 100)] * 2
    assert "preset_name" in clash.context["form"].errors
