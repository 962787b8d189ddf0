import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labelkeep.sandbox import Fault
from labels.models import Event, Provider, Tracking
from packages_app.models import ApiToken, Package, Sender
from packages_app.packages.registration import register
from tests.packages_app.samples import RECIPIENT, SENDER, details, shipment_input

URL = "/api/v1/packages"
JSON = "application/json"


def act(api, package, action, *body):
    reply = api.post(f"{URL}/{getattr(package, 'pk', package)}/{action}", *body).json()
    return reply.get("status") or reply["code"]


def test_a_refused_package_is_fixed_once_however_often_the_fix_is_sent(api, refused, sandbox):
    fix = details("REFUSED", street1="92 Church St")

    first, again = (api.post(f"{URL}/{refused.pk}/fix", fix, JSON).json() for _ in range(2))

    assert (first["status"], first["recipient"]["street1"], again) == ("ready", "92 Church St", first)
    assert api.post(f"{URL}/{refused.pk}/fix", details("REFUSED"), JSON).json()["code"] == "not_possible"
    assert len(sandbox.ledger.numbers_for("REFUSED")) == 1


def test_an_invalid_row_can_be_fixed_or_cancelled_but_not_retried(api, house):
    api.post("/api/v1/batches", {"packages": [details(name, postal_code="x") for name in "AB"]}, JSON)
    first, second = Package.objects.order_by("row")

    assert act(api, first, "retry") == "not_possible"
    assert api.post(f"{URL}/{first.pk}/fix", details("A"), JSON).json()["status"] == "ready"
    assert act(api, second, "cancel") == "cancelled"


def test_cancel_never_voids_a_ready_label_and_void_needs_a_bought_one(api, refused):
    steps = [act(api, refused, action) for action in ("void", "printed", "retry", "cancel", "void", "void", "retry")]

    assert steps == ["not_possible", "not_possible", "ready", "not_possible", "voided", "voided", "not_possible"]
    assert Event.objects.get(kind="voided").actor == "API: shop"


def test_a_label_in_doubt_allows_no_fix_or_retry_and_is_resolved_by_its_number_and_file(api, in_doubt, sandbox):
    [number] = sandbox.ledger.numbers_for("DOUBT")
    file = SimpleUploadedFile("label.pdf", api.get(f"{URL}/{in_doubt.pk}/ticket.pdf").content)

    assert api.post(f"{URL}/{in_doubt.pk}/fix", details("OTHER"), JSON).status_code == 409
    assert act(api, in_doubt, "retry") == "not_possible"
    assert act(api, in_doubt, "bought", {"tracking_number": number}) == "invalid"
    assert act(api, in_doubt, "bought", {"tracking_number": number, "file": file}) == "ready"
    assert sandbox.ledger.numbers_for("DOUBT") == [number]


def test_a_repeated_not_bought_does_not_decide_a_later_purchase(api, in_doubt, sandbox):
    decision = f"not-bought?attempts={api.get(f'{URL}/{in_doubt.pk}').json()['attempts']}"
    sandbox.script(Fault.LOSE_REPLY)

    assert [act(api, in_doubt, decision) for _ in range(2)] == ["needs_attention", "not_possible"]
    assert len(sandbox.ledger.numbers_for("DOUBT")) == 2


def test_a_rate_can_be_bought_and_a_price_far_above_its_quote_approved(api, post):
    [offer] = api.post("/api/v1/rates", {"recipient": RECIPIENT, "weight_g": 1500}, JSON).json()["offers"]
    rate = offer["rates"][-1]
    quoted = {"amount": "0.10", "currency": rate["currency"]}

    held = api.post(URL, details() | {"service": rate["service"], "quoted": quoted}, JSON).json()

    assert (offer["source"], held["reason_code"], held["price"]) == ("live", "price", rate["amount"])
    assert act(api, held["id"], "approve", {"price": "0.10"}, JSON) == "not_possible"
    assert [act(api, held["id"], "approve", {"price": held["price"]}, JSON) for _ in range(2)] == ["ready"] * 2


def test_tracking_returns_the_stored_scans(api, post):
    url = f"{URL}/{register(shipment_input(), provider=Provider.objects.get()).pk}/tracking"
    assert api.get(url).json()["stage"] == "unknown"
    scans = [{"at": None, "description": "Left at the door", "place": "New York"}]

    Tracking.objects.update(stage="delivered", scans=scans)

    assert (api.get(url).json()["stage"], api.get(url).json()["scans"]) == ("delivered", scans)


@pytest.mark.parametrize(("stage", "codes"), [("pre_transit", []), ("delivered", ["label_used"])])
def test_voiding_a_label_that_the_carrier_has_used_warns(api, refused, stage, codes):
    assert act(api, refused, "retry") == "ready"
    Tracking.objects.update_or_create(
        label=refused.label, defaults={"provider": refused.label.provider, "stage": stage}
    )

    reply = api.post(f"{URL}/{refused.pk}/void").json()

    assert (reply["status"], [warning["code"] for warning in reply["warnings"]]) == ("voided", codes)


def test_printing_is_recorded_once_for_a_package_or_a_batchs_rows(api, house):
    batch = api.post("/api/v1/batches", {"packages": [details(name) for name in "ABC"]}, JSON).json()

    act(api, Package.objects.get(row=1), "printed")
    api.post(f"/api/v1/batches/{batch['id']}/printed?last_row=2")

    assert sorted(Package.objects.exclude(printed_at=None).values_list("reference", flat=True)) == ["A", "B"]
    assert Event.objects.filter(kind__endswith="printed").count() == 2


def test_a_return_of_several_boxes_goes_to_the_named_sender(api, house):
    Sender.objects.create(title="Annex", address_fields=SENDER | {"street1": "2 Elm St"})
    extras = {"sender": "Annex", "is_return": True, "invoice_number": "77", "notes": ["Fragile"]}

    first = api.post(URL, details() | extras | {"more_boxes": [{"weight_g": 200}]}, JSON).json()

    second = api.get(f"{URL}/{first['boxes'][1]}").json()
    assert second | extras | {"weight_g": 200, "piece": 2, "pieces": 2} == second
    assert Package.objects.get(pk=second["id"]).label.shipment.recipient.street1 == "2 Elm St"
    assert list(api.post(URL, details("B") | {"sender": "Nowhere"}, JSON).json()["fields"]) == ["sender"]


@pytest.mark.parametrize("path", ["packages", "packages/1/fix", "packages/1/approve", "rates"])
def test_oversized_and_deeply_nested_bodies_are_refused(api, path):
    codes = [api.post(f"/api/v1/{path}", "[" * size, JSON).json()["code"] for size in (60_000, 70_000)]

    assert codes == ["bad_request", "too_large"]


def test_a_token_records_its_use_at_intervals_and_is_kept_when_revoked(clock, api, admin_client):
    uses = []
    for seconds in (0, 60, 300):
        clock.shift(seconds)
        api.get(URL)
        uses.append(ApiToken.objects.get().last_used_at)
    assert uses[0] == uses[1] < uses[2]

    chosen = {"action": "revoke", "_selected_action": ApiToken.objects.get().pk}
    admin_client.post("/admin/packages_app/apitoken/", chosen)

    assert (api.get(URL).status_code, ApiToken.objects.count()) == (401, 1)
