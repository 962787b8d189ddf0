import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from labels.models import Label
from labels.providers.transport import Reply
from labels.purchase.changes import Changes
from packages_app.models import Package
from packages_app.packages import changed
from packages_app.privacy import erasing
from tests.packages_app.samples import details

EXTRAS = {"items": [{"sku": "MUG", "quantity": 2, "line_id": "7"}], "metadata": {"erp id": " 88  41 "}}


def post(api, path, body=None, **headers):
    return api.post(f"/api/v1{path}", body or {}, content_type="application/json", headers=headers)


def listed(api, **query):
    return [each["reference"] for each in api.get("/api/v1/packages", query).json()["items"]]


def test_items_and_metadata_come_back_from_every_way_in_and_are_erased(api, house):
    post(api, "/packages", details("ONE") | EXTRAS)
    post(api, "/batches", {"packages": [details("ROW") | EXTRAS, details("BAD") | EXTRAS | {"weight_g": "x"}]})
    order = post(api, "/orders", {"orders": [details("ORDER") | EXTRAS]}).json()["items"][0]["id"]
    post(api, "/batches", {"orders": [order]})
    assert post(api, f"/packages/{Package.objects.get(reference='BAD').pk}/fix", details("BAD")).status_code == 200

    packages = api.get("/api/v1/packages").json()["items"]
    assert [(each["metadata"], each["items"][0]["line_id"]) for each in packages] == [(EXTRAS["metadata"], "7")] * 4
    assert api.get(f"/api/v1/orders/{order}").json()["metadata"] == EXTRAS["metadata"]

    Package.objects.update(printed_at=timezone.now())
    erasing.erase_recipient([each["id"] for each in packages], "olga")
    assert "88  41" not in api.get("/api/v1/packages").text + api.get("/api/v1/orders").text


@pytest.mark.parametrize("metadata", [{"a": 1}, {"a": "\0"}, {"\ud800": "a"}, {"a": "\ud800"}, {"a": "x" * 501}, ["a"]])
def test_metadata_that_cannot_be_kept_is_refused(api, house, metadata):
    assert post(api, "/packages", details() | {"metadata": metadata}).status_code == 422
    batch = post(api, "/batches", {"packages": [details() | {"metadata": metadata}]}).json()
    assert batch["counts"]["needs_attention"] == 1


@pytest.mark.parametrize(("given", "kept"), [("https://t.example/1", "https://t.example/1"), ("javascript:go()", "")])
def test_a_providers_tracking_link_is_kept_if_it_is_plain(api, provider, monkeypatch, given, kept):
    read = Reply.json
    monkeypatch.setattr(Reply, "json", lambda reply: read(reply) | {"tracking_url": given})
    package = post(api, "/packages", details()).json()
    assert (package["status"], package["tracking_url"], Label.objects.get().tracking_url) == (
        "ready",
        kept or None,
        kept,
    )


def test_a_pending_package_is_in_every_poll(api, make_provider, sandbox):
    make_provider("paused", sandbox, paused=True)
    post(api, "/packages?wait=0", details("A"))
    assert listed(api, updated_since=(timezone.now() + timedelta(hours=1)).isoformat()) == ["A"]


def test_a_package_is_found_by_its_tracking_number(api, house):
    number = post(api, "/packages", details("A")).json()["tracking_number"]
    post(api, "/packages", details("B"))
    assert (listed(api, tracking_number=number), listed(api, tracking_number=number[:-1])) == (["A"], [])


def test_updated_since_sees_each_kind_of_change(api, house):
    first, _ = (post(api, "/packages", details(reference)).json()["id"] for reference in "AB")
    truck = post(api, "/handovers", {"name": "Noon"}).json()["id"]

    def amend_label():
        changes = Changes(timezone.now())
        changes.lock(Label.objects.filter(package=first))[0].tracking_number = "CORRECTED"
        changes.save()

    for change, expected in [
        (lambda: api.get(f"/api/v1/packages/{first}/label.pdf"), []),
        (lambda: post(api, f"/packages/{first}/printed"), ["A"]),
        (amend_label, ["A"]),
        (lambda: post(api, f"/handovers/{truck}/load", {"packages": [first]}), ["A"]),
        (lambda: post(api, f"/handovers/{truck}/close"), ["A"]),
        (lambda: Package.objects.get(pk=first).save(update_fields=["warning"]), ["A"]),
        (lambda: post(api, f"/packages/{first}/void"), ["A"]),
    ]:
        Package._base_manager.update(updated_at=timezone.now() - timedelta(hours=1))
        since = api.get("/api/v1/packages", {"updated_since": "0001-01-01T00:00:00+09:00"}).json()["next_updated_since"]
        change()
        assert listed(api, updated_since=since) == expected


def test_a_change_that_commits_late_is_in_this_poll_or_the_next(api, house, transactional_db, monkeypatch):
    monkeypatch.setattr(changed, "MARGIN", timedelta(milliseconds=5))
    post(api, "/packages", details("A"))
    Package._base_manager.update(updated_at=timezone.now() - timedelta(hours=1))
    start, written, polled = (timezone.now() - timedelta(minutes=1)).isoformat(), threading.Event(), threading.Event()

    def write_slowly():
        with transaction.atomic():
            Package.objects.update(printed_at=timezone.now())
            written.set()
            polled.wait(0.5)
        connection.close()

    writer = threading.Thread(target=write_slowly)
    writer.start()
    written.wait()
    polled.wait(0.05)
    poll = api.get("/api/v1/packages", {"updated_since": start}).json()
    polled.set()
    writer.join()
    assert poll["items"] or listed(api, updated_since=poll["next_updated_since"]) == ["A"]


def test_updated_since_reads_only_indexes(db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL scans a table this small.")
    plan = Package.objects.filter(changed.since(timezone.now())).order_by("pk").explain()
    assert "updated_at" in plan
    assert "SCAN" not in plan


def test_a_handover_from_start_to_signed_list(api, house):
    good, voided, spare = (post(api, "/packages", details(reference)).json()["id"] for reference in "ABC")
    post(api, f"/packages/{voided}/void")
    key = {"Idempotency-Key": "noon"}
    truck = post(api, "/handovers", {"name": "Noon"}, **key).json()
    assert post(api, "/handovers", {"name": "Noon"}, **key).json()["id"] == truck["id"]
    assert post(api, "/handovers", {"name": "Other"}, **key).json()["code"] == "key_reused"
    path = f"/handovers/{truck['id']}"
    assert post(api, f"{path}/close").status_code == api.get(f"/api/v1{path}/list.pdf").status_code == 409

    for _repeat in range(2):
        loaded = post(api, f"{path}/load", {"packages": [good, good, voided, spare, 999999]}).json()
        assert (loaded["handover"]["count"], [each["package_id"] for each in loaded["refused"]]) == (
            2,
            [voided, 999999],
        )
    assert post(api, f"{path}/unload", {"packages": [spare]}).json()["count"] == 1
    assert [post(api, f"{path}/close").json()["status"] for _repeat in range(2)] == ["closed", "closed"]

    assert listed(api, handover=truck["id"]) == ["A"]
    assert post(api, f"{path}/load", {"packages": [spare]}).status_code == 409
    assert api.get(f"/api/v1{path}/list.pdf").content.startswith(b"%PDF")
    assert api.get("/api/v1/handovers", {"status": "open"}).json()["count"] == 0
