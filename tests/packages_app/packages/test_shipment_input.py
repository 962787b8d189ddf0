import json
import uuid
from decimal import Decimal

from labels.money import Money
from packages_app.models import Package
from packages_app.packages.shipment_input import BoxInput, ShipmentInput
from tests.packages_app.samples import RECIPIENT, details

BODY = details() | {
    "notes": ["Fragile"],
    "quoted": {"amount": "7.50", "currency": "USD"},
    "more_boxes": [{"weight_g": 900}],
}
# What the first release stored for BODY with the header `Idempotency-Key: k`.
RELEASED_KEY = uuid.UUID("84917f54-3bae-8d0d-f32d-e2f36e83274f")
RELEASED_DIGEST = "1732f89a04f533a0f216f614065334bcc91b9bd24846ceac83ced9856dff4596"


def test_a_request_stored_by_the_first_release_is_recognized_when_repeated(api, house, sender):
    stored = Package.objects.create(
        sender=sender,
        recipient_fields=RECIPIENT,
        status="cancelled",
        request_key=RELEASED_KEY,
        request_digest=RELEASED_DIGEST,
    )

    reply = api.post("/api/v1/packages", BODY, "application/json", headers={"Idempotency-Key": "k"})

    assert (reply.status_code, reply.json()["id"], Package.objects.count()) == (201, stored.pk, 1)


def test_invalid_values_survive_staging_so_that_they_can_be_reported():
    line = {"description": "Mug", "quantity": 0, "unit_value": 3, "hs_code": None}
    staged = details(name="\ud800") | {"weight_g": 10**30, "length_mm": None, "quoted": None}
    given = ShipmentInput.from_json(staged | {"customs": {"contents": None, "currency": "?", "lines": [line]}})

    loaded = ShipmentInput.from_json(json.loads(json.dumps(given.to_json())))

    assert loaded == given
    assert (loaded.recipient.name, loaded.weight_g, loaded.customs.lines[0].unit_value) == ("\ud800", 10**30, 3)


def test_further_boxes_share_the_notes_but_not_the_weight_or_quote():
    given = ShipmentInput.from_json(BODY)

    boxes = [(box.piece, box.pieces, box.weight_g, box.quoted, box.notes) for box in given.split_boxes()]

    assert given.more_boxes == (BoxInput(weight_g=900),)
    assert boxes == [(1, 2, 1500, Money(Decimal("7.50"), "USD"), ("Fragile",)), (2, 2, 900, None, ("Fragile",))]
