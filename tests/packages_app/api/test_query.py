import re

from django.test import Client

from packages_app.models import Package
from packages_app.urls import api as ninja_api
from tests.packages_app.samples import details

SPEC = "/api/v1/openapi.json"


def test_every_call_refuses_an_unknown_parameter_and_documents_that(api):
    for path, calls in ninja_api.get_openapi_schema()["paths"].items():
        for method, call in calls.items():
            url = re.sub(r"{\w+}", "1", path) + "?created_after=2027-01-01"
            reply = getattr(api, method)(
                url, **{"data": {}, "content_type": "application/json"} if method != "get" else {}
            )

            assert (reply.status_code, reply.json()["code"]) == (422, "invalid"), (method, path)
            assert 422 in call["responses"], (method, path)


def test_the_error_names_the_parameter_and_nothing_is_done(api, sender):
    reply = api.post("/api/v1/packages?wiat=0", details("A"), content_type="application/json")

    assert reply.json()["fields"]["wiat"].startswith("Unknown parameter. This call takes wait")
    assert not Package.objects.exists()


def test_a_filter_cannot_have_two_values(api):
    assert api.get("/api/v1/packages?reference=A&reference=B").json()["fields"] == {"reference": "Give it only once."}
    assert api.get("/api/v1/packages?reference=A&limit=1").status_code == 200


def test_the_token_is_checked_first(db):
    assert Client().get("/api/v1/packages?created_after=1").status_code == 401


def test_the_openapi_document_takes_a_token(api):
    assert "/api/v1/packages" in api.get(SPEC).json()["paths"]
    assert Client(headers={"Authorization": "Bearer wrong"}).get(SPEC).json()["code"] == "unauthorized"
