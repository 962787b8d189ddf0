from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from fallback_worker import tasks
from fallback_worker.monitoring import counters
from labelkeep.sandbox import Fault
from labels.items import Item
from labels.models import Attempt, CustomsForm, Event, Health, Label, LabelFile, Printer, PrintJob, Status, Tracking
from packages_app.models import MissingPackage, Package, Printout, Upload
from packages_app.packages import registration
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.autofill import address_book
from packages_app.packages.duplicates import Duplicate
from packages_app.packages.registration import register
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.privacy import erasing
from packages_app.privacy.models import Policy
from packages_app.urls import api as ninja_api
from tests.packages_app.samples import details, shipment_input
from tests.support.labels import fresh

NAME = "Zebulon Quixby"
PAGE = "/admin/retention/erasure/"


def tables_naming(word):
    rows = {model.__name__: model._base_manager.values_list() for model in apps.get_models()}
    return {name for name, values in rows.items() if word.lower() in repr(list(values)).lower()}


def printed(package):
    Package.objects.filter(pk=package.pk).update(printed_at=timezone.now())
    return package


def listed(name, **fields):
    row = MissingPackage(restore_number=1, reference="LOST", tracking_number="T1", takes_reference=True, **fields)
    row.set_recipient({"name": name})
    row.save()
    return row


@pytest.fixture
def everywhere(refused, provider, sender):
    """A package that was edited, bought and printed, with its recipient quoted wherever there is room."""
    order = details("SO-9", name=NAME, street1="7 Quixby Row") | {"notes": [NAME]}
    Label.objects.update(frozen_shipment=refused.label.frozen_shipment | {"recipient": order["recipient"]})
    same = {"provider": provider, "sender": sender, "allow_duplicate": False, "actor": "olga"}
    package = printed(registration.correct(refused, ShipmentInput.from_json(order), label_id=refused.label_id, **same))
    address_book.add(package)
    Package.objects.update(items=[Item(description=NAME)], raw_values={"weight_g": NAME})
    Label.objects.update(last_error=NAME, draft={"to": NAME}, file_url=f"https://files.test/{NAME}", has_forms=True)
    Attempt.objects.update(message=NAME)
    Event.objects.update(note=NAME)
    Health.objects.update(last_error="HTTP 500: cannot geocode 7 QUIXBY ROW")
    listed(NAME, package_number=package.pk)
    Tracking.objects.update(scans=[{"at": None, "description": f"Signed by {NAME}", "place": NAME}])
    CustomsForm.objects.create(label=package.label, content=NAME.encode())
    job = PrintJob.objects.create(printer=Printer.objects.create(name="Zebra"), title=NAME, state="sent", due_at=None)
    Printout.objects.create(package=package, kind="label", job=job)
    Upload.objects.create_with_file(NAME.encode(), title="orders.csv")
    return package


def test_no_table_names_an_erased_recipient(everywhere, admin_client, house):
    other = printed(register(shipment_input("OTHER"), provider=house))
    assert "Erase SO-9" in admin_client.get(PAGE, {"who": "zebulon quixby"}).text
    assert len(tables_naming("Quixby")) >= 9

    admin_client.post(PAGE, {"package": everywhere.pk})
    assert tables_naming("Quixby") | tables_naming("Zebulon") == set()
    assert not LabelFile.objects.exists()
    assert fresh(other).recipient.name == "Ada Quill"
    with pytest.raises(Duplicate):
        register(shipment_input("SO-9"), provider=house)


def test_an_earlier_edit_is_found_by_its_own_name_and_erased_alone(provider, sender, sandbox, admin_client):
    sandbox.script(Fault.REFUSED)
    package = register(ShipmentInput.from_json(details("SO-9", name=NAME)), provider=provider)
    address_book.add(package)
    first = package.label_id
    same = {"provider": provider, "sender": sender, "allow_duplicate": False, "actor": "olga"}
    registration.correct(package, shipment_input("SO-9"), label_id=first, **same)
    Health.objects.update(last_error="HTTP 503")
    assert "earlier edit of SO-9" in admin_client.get(PAGE, {"who": NAME}).text

    result = admin_client.post(PAGE, {"who": NAME, "edit": [first, fresh(package).label_id]}, follow=True).text
    assert "Earlier edits: 1." in result
    assert "Kept:" not in result
    assert tables_naming("Quixby") == set()
    assert fresh(package).label.shipment.recipient.name == "Ada Quill"
    assert admin_client.get(package.get_absolute_url()).status_code == 200
    assert Health.objects.get().last_error == "HTTP 503"


def test_the_result_says_what_was_kept_and_why(in_doubt, house, admin_client):
    done, unticked = (printed(register(shipment_input(reference), provider=house)) for reference in "AB")
    unprinted, row = register(shipment_input("C"), provider=house), listed("Ada Quill")

    result = admin_client.post(PAGE, {"who": "Ada Quill", "package": done.pk}, follow=True).text
    assert (
        f"Kept: {in_doubt.reference} (its label is unfinished); {unticked.reference} (not selected); "
        f"{unprinted.reference} (its label is not printed yet); rows of a restore’s list: 1."
    ) in result

    assert "Erase LOST from" in admin_client.get(PAGE, {"who": "Ada Quill"}).text
    admin_client.post(PAGE, {"missing": row.pk})
    assert "MissingPackage" not in tables_naming("Quill")
    with pytest.raises(Duplicate):
        register(shipment_input("LOST"), provider=house)


@pytest.mark.parametrize("ending", ["pdf", "zpl"])
def test_age_erases_a_label_that_was_only_fetched_and_a_restores_list(api, house, clock, ending):
    fetched, untouched = (register(shipment_input(reference), provider=house) for reference in "AB")
    listed(NAME)
    api.get(f"/api/v1/packages/{fetched.pk}/label.{ending}")
    Policy.objects.create(erase_after_days=30)
    clock.shift(timedelta(days=31))
    tasks.apply_retention.function()

    assert (bool(fresh(fetched).erased_at), fetched.printed_at, fresh(untouched).erased_at) == (True, None, None)
    assert tables_naming("Quixby") == set()


def test_an_erased_package_opens_everywhere_and_its_label_says_so(everywhere, admin_client, api, house):
    other, pk = register(shipment_input("OTHER"), provider=house), everywhere.pk
    erasing.erase([pk])

    assert "were erased" in admin_client.get(everywhere.get_absolute_url()).text
    pages = ["/", reverse("packages:list"), reverse("packages:cancel", args=[pk]), f"/packages/{pk}/ticket.pdf"]
    pages += [f"/admin/labels/label/{everywhere.label_id}/change/", f"/admin/packages_app/package/{pk}/change/"]
    pages += [f"/packages/labels.pdf?package={pk}&package={other.pk}"]
    assert {page: admin_client.get(page, follow=True).status_code for page in pages} == dict.fromkeys(pages, 200)
    for name in ("label", "picture"):
        assert admin_client.get(reverse(f"bench:{name}", args=[pk])).status_code == 410
    assert api.get(f"/api/v1/packages/{pk}").json()["recipient"]["name"] == "(erased)"
    for ending in ("pdf", "zpl"):
        assert api.get(f"/api/v1/packages/{pk}/label.{ending}").json()["code"] == "erased"


def test_what_an_erp_has_fetched_can_be_erased_and_the_spec_has_the_410(api, house):
    batch = api.post("/api/v1/batches", {"packages": [details()]}, content_type="application/json").json()["id"]
    package = Package.objects.get().pk
    assert erasing.erase([package]) == []

    assert api.get(f"/api/v1/batches/{batch}/labels.pdf").status_code == 200
    assert erasing.erase([package]) == [package]
    for path, calls in ninja_api.get_openapi_schema()["paths"].items():
        if "get" in calls and "{kind}" not in path:
            reply = api.get(path.format(id=batch if "batches" in path else package, manifest_id=1))
            assert (reply.status_code == 410) == (410 in calls["get"]["responses"]), path


def test_age_erases_only_what_is_finished_and_only_once_an_admin_asks(in_doubt, house, clock):
    old, unprinted, voided = (register(shipment_input(reference), provider=house) for reference in "ABC")
    back = register(ShipmentInput.from_json(details("R") | {"is_return": True}), provider=house)
    cancel_or_void(voided, "olga")
    printed(old), printed(back)
    clock.shift(timedelta(days=31))
    printed(register(shipment_input("NEW"), provider=house))
    tasks.apply_retention.function()
    assert not Package.objects.exclude(erased_at=None).exists()

    Policy.objects.create(erase_after_days=30)
    tasks.apply_retention.function()
    assert set(Package.objects.exclude(erased_at=None)) == {old, voided, back}
    assert "Quill" not in repr(fresh(back.label).frozen_shipment)
    assert fresh(unprinted).status == Status.READY


def test_old_attempts_go_but_not_their_count_nor_a_doubt(in_doubt, provider, clock):
    register(shipment_input(), provider=provider)
    counted = counters.read()[0]
    clock.shift(timedelta(days=91))
    tasks.apply_retention.function()

    assert list(Attempt.objects.values_list("label", "unsettled")) == [(in_doubt.label_id, True)]
    assert counters.read()[0] == counted


def test_labels_that_an_erp_printed_before_fetches_were_recorded_can_be_erased(house, sender):
    actors = ["API: erp", "API: shop", "API: shop", "olga"]
    own, printed_here, *waiting = (
        register(shipment_input(f"A-{number}"), provider=house, actor=actor) for number, actor in enumerate(actors)
    )
    printed(printed_here)
    import_module("packages_app.migrations.0015_carry_data_over").mark_fetched(apps, connection.schema_editor())

    assert erasing.erase([each.pk for each in (own, *waiting)]) == [own.pk]


def test_a_damaged_shipment_is_erased_and_stops_no_sweep_or_search(refused, house, sender, admin_client, clock):
    same = {"provider": house, "sender": sender, "allow_duplicate": False, "actor": "olga"}
    registration.correct(refused, shipment_input("SO-9"), label_id=refused.label_id, **same)
    printed(refused)
    Label.objects.update(frozen_shipment={"recipient": {"name": NAME}, "weight_g": "heavy"})
    assert admin_client.get(PAGE, {"who": NAME}).status_code == 200

    Policy.objects.create(erase_after_days=30)
    clock.shift(timedelta(days=31))
    tasks.apply_retention.function()
    assert (bool(fresh(refused).erased_at), tables_naming("Quixby")) == (True, set())
