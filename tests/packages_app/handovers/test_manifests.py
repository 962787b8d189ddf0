from dataclasses import replace
from datetime import timedelta

import pypdfium2
import pytest
from django.utils import timezone

from fallback_worker.monitoring import problems
from labels.manifests import sending
from labels.models import Label, Manifest, ManifestFile, Provider
from labels.providers.easypost.adapter import EasyPostAdapter
from packages_app.handovers import loading, manifests
from packages_app.models import Handover, Package
from packages_app.packages import registration
from packages_app.packages.actions import cancel_or_void
from packages_app.privacy import erasing, retention
from tests.packages_app.samples import shipment_input
from tests.support.labels import fresh, run_for
from tests.support.shipment_options import BOX
from tests.support.stand_ins import easypost, karrio, shipengine, shippo


class Carrier(easypost.Provider):
    """`mishaps` has one entry for each of the next requests for a manifest."""

    def __init__(self):
        self.mishaps, self.asked = [], 0
        super().__init__()

    def _scan_form(self, request, shipments):
        self.asked += 1
        match self.mishaps.pop(0) if self.mishaps else None:
            case "refused":
                return request.reply(422, easypost.complaint("SCAN_FORM.CREATE.FAILURE", "A label is too old."))
            case "dropped":
                return None
            case "reply lost":
                request.reply = lambda *_: None
        return super()._scan_form(request, shipments)


@pytest.fixture
def carrier():
    with Carrier() as running:
        yield running


@pytest.fixture
def loaded(sender, make_provider, carrier, clock, monkeypatch):
    monkeypatch.setattr(manifests, "WAIT_S", 0)
    provider = make_provider("EasyPost", carrier, kind="easypost")

    def load(count=2):
        ids = [registration.store(shipment_input(f"A-{n}"), provider=provider).pk for n in range(count)]
        run_for(clock, 2, provider)
        handover = Handover.objects.create(name="Noon truck")
        assert loading.load(handover, ids, "olga") == count
        return handover

    return load


@pytest.fixture
def truck(loaded):
    loading.close(handover := loaded(), "olga")
    return handover


@pytest.fixture
def work(clock):
    def work(seconds=20, rounds=3):
        for _ in range(rounds):
            sending.send_due()
            clock.shift(seconds)
        return Manifest.objects.first()

    return work


def page_count(client, url):
    return len(pypdfium2.PdfDocument(client.get(url).content))


def is_stuck():
    return "manifests" in [problem.kind for problem in problems.current()]


def test_a_manifest_is_polled_and_then_prints_with_the_list(operator, loaded, carrier, work):
    url = loaded().get_absolute_url()
    operator.post(f"{url}close/")
    waiting = operator.get(url)
    assert ("prints without it" in waiting.text, page_count(operator, f"{url}list.pdf")) == (True, 1)
    assert work(rounds=1).state == "making"
    manifest = work()
    assert (manifest.state, manifest.due_at, carrier.asked) == ("ready", None, 1)
    [form] = carrier.scan_forms.values()
    assert sorted(form["tracking_codes"]) == sorted(Label.objects.values_list("tracking_number", flat=True))
    assert "Have the driver scan it" in operator.get(url, {"seen": waiting.context["version"]}).text
    assert [page_count(operator, url + name) for name in ("list.pdf", f"manifests/{manifest.pk}.pdf")] == [2, 1]
    assert 'id="manifested"' in operator.get(f"/packages/{Package.objects.first().pk}/cancel/").text


def test_labels_are_split_by_origin_date_and_limit_and_some_are_left_out(loaded, monkeypatch):
    monkeypatch.setattr(EasyPostAdapter, "manifest_limit", 2)
    handover = loaded(8)
    *_, elsewhere, older, returning, ups, by_hand = Label.objects.order_by("pk")
    moved = replace(elsewhere.shipment.sender, street1="2 Other St")
    elsewhere.frozen_shipment = replace(elsewhere.shipment, sender=moved).to_json()
    returning.frozen_shipment = replace(returning.shipment, is_return=True).to_json()
    older.bought_at -= timedelta(days=1)
    ups.carrier, by_hand.purchase_id = "UPS", ""
    for label in (elsewhere, older, returning, ups, by_hand):
        label.save()
    loading.close(handover, "olga")
    listed = [sorted(each.labels.values_list("reference", flat=True)) for each in Manifest.objects.order_by("pk")]
    assert listed == [["A-0", "A-1"], ["A-2"], ["A-3"], ["A-4"]]


def test_it_outlasts_an_outage_and_a_pause_and_leaves_out_what_was_voided_meanwhile(truck, carrier, work):
    Provider.objects.update(paused=True)
    calls = len(carrier.requests)
    assert (work().state, len(carrier.requests), is_stuck()) == ("waiting", calls, False)
    Provider.objects.update(paused=False)
    carrier.down = True
    assert (work(400).state, is_stuck()) == ("waiting", True)
    cancel_or_void(Package.objects.first(), "olga")
    carrier.down = False
    assert (work(400).state, Manifest.objects.get().count, is_stuck()) == ("ready", 1, False)
    assert [len(form["tracking_codes"]) for form in carrier.scan_forms.values()] == [1]


def test_a_lost_reply_is_found_and_not_asked_for_again(truck, carrier, work):
    carrier.mishaps.append("reply lost")
    assert (work(rounds=4).state, carrier.asked) == ("ready", 1)


def test_a_lost_request_is_repeated_only_after_the_settle_time_has_really_passed(truck, carrier, work, clock):
    Provider.objects.update(settle_s=120)
    carrier.mishaps.append("dropped")
    work(rounds=1)
    clock.step(3600)
    assert (work().state, carrier.asked) == ("waiting", 1)
    assert (work(100, rounds=4).state, carrier.asked) == ("ready", 2)


def test_a_process_that_dies_in_the_request_leaves_its_doubt_behind(truck, carrier, work, monkeypatch):
    def die(*_):
        raise SystemExit

    Provider.objects.update(timeout_s=10, settle_s=120)
    with monkeypatch.context() as patch:
        patch.setattr(EasyPostAdapter, "create_manifest", die)
        with pytest.raises(SystemExit):
            sending.send_due()
    assert (work(40).may_exist, carrier.asked) == (True, 0)
    assert (work(40, rounds=4).state, carrier.asked) == ("ready", 1)


def test_a_handover_that_is_closed_again_after_a_restore_finds_its_manifest(truck, carrier, work):
    key = work().key
    Manifest.objects.all().delete()
    Handover.objects.update(closed_at=None)
    loading.close(truck, "olga")
    assert (work().state, Manifest.objects.get().key, carrier.asked) == ("ready", key, 1)


def test_a_refusal_is_shown_and_can_be_skipped_or_retried(operator, admin_client, truck, carrier, work):
    carrier.mishaps.append("refused")
    manifest, url = work(), truck.get_absolute_url()
    assert (manifest.state, carrier.asked, is_stuck()) == ("failed", 1, True)
    for page in (operator.get(url), admin_client.get("/status/"), admin_client.get("/admin/labels/manifest/")):
        assert "A label is too old." in page.text
    assert admin_client.get(f"/admin/labels/manifest/{manifest.pk}/change/").status_code == 200
    assert 'id="manifested"' not in operator.get(f"/packages/{Package.objects.first().pk}/cancel/").text
    operator.post(f"{url}manifests/{manifest.pk}/skip/")
    assert (work().state, is_stuck()) == ("skipped", False)
    operator.post(f"{url}manifests/{manifest.pk}/retry/")
    assert work().state == "ready"
    operator.post(f"{url}manifests/{manifest.pk}/retry/")
    assert (work().files.count(), carrier.asked) == (1, 2)


def test_erasing_waits_for_the_manifest_and_then_deletes_its_file(operator, truck, work):
    package = Package.objects.first()
    assert erasing.reasons_to_keep([package]) == {package.pk: "its manifest is still being asked for"}
    manifest = work()
    assert erasing.erase([package.pk]) == [package.pk]
    assert (fresh(manifest).erased, manifest.files.count()) == (True, 0)
    assert "no longer kept" in operator.get(truck.get_absolute_url()).text


def test_the_api_lists_manifests_and_gives_their_files(api, truck, carrier, work):
    carrier.mishaps.append("refused")
    url = f"/api/v1/handovers/{truck.pk}/manifests"
    pk = work().pk
    [failed] = api.get(url).json()["items"]
    assert (failed["status"], failed["error"], failed["count"]) == ("failed", "A label is too old.", 2)
    assert api.get(f"{url}/{pk}/manifest.pdf").status_code == 409
    assert api.post(f"{url}/{pk}/retry").json()["status"] == "waiting"
    work()
    assert page_count(api, f"{url}/{pk}/manifest.pdf") == 1
    voided = api.post(f"/api/v1/packages/{Package.objects.first().pk}/void").json()
    assert "manifested" in [warning["code"] for warning in voided["warnings"]]


def test_old_files_are_deleted(truck, work):
    manifest = work()
    retention.sweep(None)
    assert ManifestFile.objects.update(created_at=timezone.now() - timedelta(days=91)) == 1
    retention.sweep(None)
    assert not manifest.files.exists()


@pytest.mark.parametrize("stand_in", [shippo, shipengine, karrio], ids=["shippo", "shipengine", "karrio"])
def test_the_other_providers_make_one_manifest_though_a_reply_is_lost(stand_in, sender, make_provider, clock, work):
    sender.address_fields |= {"phone": "5125550100", "email": "dock@example.com"}
    sender.save()
    asked = []

    class Forgetful(stand_in.Provider):
        def route(self, request, segments):
            if request.command == "POST" and request.path.endswith("/manifests"):
                asked.append(request)
                request.reply = lambda *_: None
            return super().route(request, segments)

    with Forgetful() as carrier:
        provider = make_provider("Post", carrier, kind=carrier.kind)
        ids = [registration.store(replace(shipment_input(f"A-{n}"), **BOX), provider=provider).pk for n in range(2)]
        run_for(clock, 2, provider)
        handover = Handover.objects.create(name="Noon truck")
        loading.load(handover, ids, "olga")
        loading.close(handover, "olga")
        manifest = work(60, rounds=5)
    assert (manifest.state, manifest.count, len(asked), ManifestFile.objects.count()) == ("ready", 2, 1, 1)
