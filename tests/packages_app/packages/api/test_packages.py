import json

import pytest
from django.db import IntegrityError
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labels.models import Provider
from packages_app.models import ApiToken, Package
from packages_app.packages.api.schemas import EXAMPLE, Address, NewPackage
from tests.packages_app.samples import at_once, details

URL = "/api/v1/packages"


def post(api, body, query="", key=None):
    return api.post(URL + query, json.dumps(body), "application/json", headers={"Idempotency-Key": key} if key else {})


def test_the_documented_example_gives_a_label(api, provider, sandbox):
    reply = post(api, EXAMPLE)

    package = reply.json()
    assert (reply.status_code, package["status"], package["provider"], package["reason"]) == (
        201,
        "ready",
        "acme",
        None,
    )
    assert [package["tracking_number"]] == sandbox.ledger.numbers_for("SO-1042")
    assert api.get(f"{URL}/{package['id']}").json() == package
    assert api.get(f"{URL}/{package['id']}/label.pdf").content.startswith(b"%PDF")
    assert Package.objects.get().created_by == "API: shop"


def test_in_an_outage_the_package_is_stored_with_a_reason_and_a_ticket(api, provider, sandbox):
    sandbox.stop()

    package = post(api, details()).json()

    assert package["status"] == "pending"
    assert "acme" in package["reason"]
    assert api.get(f"{URL}/{package['id']}/label.pdf").json()["code"] == "not_ready"
    assert api.get(f"{URL}/{package['id']}/ticket.pdf").content.startswith(b"%PDF")


def test_calls_need_a_token_and_the_docs_a_sign_in(operator, api):
    for client in (Client(), operator, Client(headers={"Authorization": "Bearer wrong"})):
        assert (client.get(URL).status_code, client.get(URL).json()["code"]) == (401, "unauthorized")
    assert Client().get("/api/v1/docs").status_code == Client().get("/api/v1/openapi.json").status_code == 302
    assert "//" not in operator.get("/api/v1/docs").text
    assert "/api/v1/packages/{id}/label.pdf" in operator.get("/api/v1/openapi.json").json()["paths"]
    ApiToken.objects.all().delete()
    assert api.get(URL).status_code == 401


def test_repeats_with_an_idempotency_key_give_one_package(api, provider, sandbox):
    body = details() | {"allow_duplicate": True, "provider": "acme"}

    replies = at_once(8, lambda _: post(Client(**api.defaults), body, key="k"))

    assert {(reply.status_code, reply.json()["id"]) for reply in replies} == {(201, Package.objects.get().pk)}
    assert len(sandbox.ledger.sales) == 1
    assert post(api, details("OTHER"), key="k").json()["code"] == "key_reused"
    Provider.objects.update(archived=True)
    assert post(api, body, key="k").status_code == 201


def test_repeats_without_a_key_are_stopped_by_their_reference(api, house, transactional_db):
    replies = at_once(8, lambda _: post(Client(**api.defaults), details()))

    assert sorted(reply.status_code for reply in replies) == [201] + [409] * 7
    assert post(api, details()).json()["package_id"] == Package.objects.get().pk


def test_a_unique_index_rejects_a_duplicate_reference(api, house):
    post(api, details())
    assert post(api, details() | {"allow_duplicate": True}).status_code == 201
    with pytest.raises(IntegrityError):
        Package.objects.update(allow_duplicate=False)


@pytest.mark.parametrize(
    ("body", "query", "field"),
    [
        (details() | {"weight_g": 0}, "", "weight_g"),
        (details() | {"weight_g": "15"}, "", "weight_g"),
        (details() | {"weight_g": True}, "", "weight_g"),
        (details() | {"weight_g": 10**30}, "", "weight_g"),
        (details() | {"length_mm": 5, "width_mm": 5}, "", "height_mm"),
        (details() | {"provider": "nobody"}, "", "provider"),
        (details() | {"wieght": 1}, "", "wieght"),
        (details(postal_code=10007), "", "recipient.postal_code"),
        (details(postal_code="ABC"), "", "recipient.postal_code"),
        (details(name="\ud800"), "", "recipient.name"),
        (details("R" * 101), "", "reference"),
        ([], "", "body"),
        (details(), "?wait=31", "wait"),
        (details(), "?wait=nan", "wait"),
    ],
)
def test_invalid_input_names_its_field_and_stores_nothing(api, house, body, query, field):
    reply = post(api, body, query)

    assert (reply.status_code, list(reply.json()["fields"])) == (422, [field])
    assert not Package.objects.exists()


def test_every_error_has_one_shape(api):
    replies = [
        (400, api.post(URL, "{", "application/json")),
        (400, api.post(URL, "[" * 50_000, "application/json")),
        (400, api.get(URL + "?a" + "&a" * 2000)),
        (413, api.post(URL, " " * 70_000, "application/json")),
        (422, api.post(URL, "", "application/json")),
        (422, api.get(URL, {"limit": 1001})),
        (422, api.get(URL, {"offset": 10**20})),
        (422, api.get(URL, {"status": "lost"})),
        (404, api.get(f"{URL}/{10**30}")),
        (404, api.post("/api/v1/nothing")),
        (405, api.delete(URL)),
    ]
    for status, reply in replies:
        assert (reply.status_code, set(reply.json())) == (status, {"code", "message", "fields"})


def test_no_value_in_any_field_is_a_server_error(api, house):
    values = st.none() | st.integers() | st.floats() | st.text(st.characters()) | st.lists(st.booleans())

    @settings(max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from([*NewPackage.model_fields, *Address.model_fields]), values)
    def check(field, value):
        body = details("", **{field: value}) if field in Address.model_fields else details("") | {field: value}
        assert post(api, body).status_code in (201, 409, 422)

    check()


def test_the_list_filters_and_pages(api, house):
    for reference in "ABC":
        post(api, details(reference))

    def listed(**query):
        reply = api.get(URL, query).json()
        return [item["reference"] for item in reply["items"]], reply["count"]

    assert listed(limit=1, offset=1) == (["B"], 3)
    assert listed(reference="C", status="ready") == (["C"], 1)
    assert listed(status="pending") == listed(reference="\x00Z") == ([], 0)
