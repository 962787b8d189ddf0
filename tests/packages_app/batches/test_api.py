import csv
import io
import json

import pypdfium2
import pytest
from django.test import Client
from python_calamine import CalamineWorkbook

from labelkeep.sandbox import Fault
from labels.models import Label
from packages_app.models import Batch, Package
from packages_app.packages.actions import cancel_or_void
from tests.packages_app.batches.api_calls import rows_of, send, upload
from tests.packages_app.samples import at_once, details

FILE = "Order,Name,Street,City,State,Zip,Weight\nA1,Ada Quill,1 Elm St,Portland,ME,4101,{}\n"


def test_a_small_batch_returns_finished_and_prints_in_row_order(api, provider, sandbox):
    sandbox.script(Fault.REFUSED)
    batch = send(api, [details(f"R{number}") for number in range(12)]).json()
    assert (batch["total"], batch["counts"]["ready"], batch["counts"]["needs_attention"]) == (12, 11, 1)
    pages = pypdfium2.PdfDocument(api.get(f"/api/v1/batches/{batch['id']}/labels.pdf").content)
    ready = [row for row in rows_of(api, batch) if row["status"] == "ready"]
    for row, page in zip(ready, pages, strict=True):
        assert row["tracking_number"] in page.get_textpage().get_text_bounded().replace(" ", "")


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        (details("B") | {"weight_g": -1}, "weight_g"),
        (details("B") | {"weight_g": 10**30}, "weight_g"),
        (details("B") | {"weight_g": "heavy"}, "weight_g"),
        (details("B") | {"length_mm": -5}, "length_mm"),
        (details("B") | {"provider": "nobody"}, "provider"),
        (details("B") | {"colour\0": "red"}, "colour"),
        (details("B" * 5000), "reference"),
        (details("B", postal_code=10007), "recipient.postal_code"),
        (details("B", name="\ud800", company="\0"), "recipient.name"),
        (details("B", name="山田"), "recipient.name"),
        (None, "package"),
        (details("B") | {"\ud800": 1, "customs": {"lines": [{"quantity": "x"}]}}, "package"),
    ],
)
def test_a_bad_row_is_stored_and_named_and_stops_no_other(api, house, bad, field):
    rows = rows_of(api, send(api, [details("A"), bad, details("C")]).json())
    assert [(row["row"], row["status"]) for row in rows] == [(1, "ready"), (2, "needs_attention"), (3, "ready")]
    assert (rows[1]["reason_code"], field in rows[1]["problems"]) == ("invalid", True)


def test_a_repeated_row_is_skipped_unless_its_recipient_differs(api, house):
    send(api, [details("A"), details("B")])
    again = send(
        api, [details("A", name="ADA  QUILL"), details("B", name="Bo Marsh"), details("C"), details("C")]
    ).json()
    assert [(each["row"], each["package_id"] is None) for each in again["skipped"]] == [(1, False), (4, True)]
    assert [row["reason_code"] for row in rows_of(api, again)] == ["duplicate", None]
    assert Label.objects.count() == 3


def test_rows_with_no_reference_are_not_bought_again_either_unless_voided(api, house):
    rows = [details(""), details("")]
    assert [send(api, rows).json()["total"] for _ in range(2)] == [2, 0]
    cancel_or_void(Package.objects.get(row=1), "olga")
    assert send(api, rows).json()["total"] == 1


def test_a_corrected_file_buys_its_bad_rows_and_retires_them(api, house):
    bad = [details("A"), details("B", postal_code="1")]
    first = send(api, bad).json()
    assert send(api, bad).json()["total"] == 0
    assert send(api, [details("A"), details("B")]).json()["counts"]["ready"] == 1
    assert [row["status"] for row in rows_of(api, first)] == ["ready", "cancelled"]


@pytest.mark.parametrize("key", [{}, {"Idempotency-Key": "k"}])
def test_simultaneous_copies_buy_each_label_once(api, provider, sandbox, key):
    rows = [details(f"R{number}") for number in range(5)]
    replies = at_once(6, lambda _: send(Client(**api.defaults), rows, headers=key))
    assert ({reply.status_code for reply in replies}, len(sandbox.ledger.sales)) == ({201}, 5)
    assert Batch.objects.count() == (1 if key else 6)


def test_a_row_may_name_its_own_provider(api, provider, house):
    rows = rows_of(api, send(api, [details("A"), details("B") | {"provider": "own"}]).json())
    assert [(row["provider"], row["status"]) for row in rows] == [("acme", "ready"), ("own", "ready")]


def test_the_rest_can_be_cancelled(api, house, make_provider, sandbox):
    make_provider("resting", sandbox, paused=True)
    batch = send(api, [details("A"), details("B") | {"provider": "resting"}, details("C", city="")]).json()
    counts = api.post(f"/api/v1/batches/{batch['id']}/cancel").json()["counts"]
    assert (counts["ready"], counts["cancelled"]) == (1, 2)


@pytest.mark.parametrize(
    ("body", "status"),
    [("{", 400), ("[" * 100_000, 400), ("[]", 422), (json.dumps({"packages": [0] * 50_001}), 422)],
    ids=["cut", "deep", "list", "too many"],
)
def test_a_body_that_is_no_batch_stores_nothing(api, house, body, status):
    assert (api.post("/api/v1/batches", body, "application/json").status_code, Batch.objects.count()) == (status, 0)


def test_a_preview_stores_nothing_and_a_default_never_covers_an_ambiguous_weight(api, house):
    plain, vague = (
        upload(api, "imports/preview", FILE.format(cell), default_weight_g=700).json() for cell in ("", "?")
    )
    assert (plain["packages"][0]["weight_g"], plain["packages"][0]["recipient"]["postal_code"]) == (700, "04101")
    assert [(problem["row"], problem["field"]) for problem in vague["problems"]] == [(2, "weight_g")]
    assert Package.objects.count() == 0


def test_a_file_becomes_a_batch_or_is_refused_with_its_cause(api, house):
    assert upload(api, "batches", FILE.format("1 kg")).json()["counts"]["ready"] == 1
    refusal = upload(api, "batches", "Colour,Size\nred,9\n")
    assert (refusal.status_code, list(refusal.json()["fields"])) == (422, ["file"])


def test_results_keep_text_as_text(api, house):
    batch = send(api, [details("=1+1"), details("007")]).json()
    Label.objects.update(tracking_number="9400111899223197428490")
    as_csv, as_xlsx = (api.get(f"/api/v1/batches/{batch['id']}/results.{kind}").content for kind in ("csv", "xlsx"))
    assert [row[:2] for row in csv.reader(io.StringIO(as_csv.decode("utf-8-sig")))][1:] == [
        ["'=1+1", "9400111899223197428490"],
        ["007", "9400111899223197428490"],
    ]
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(as_xlsx))
    sheet = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert sheet[1][:2] == ["=1+1", "9400111899223197428490"]


@pytest.mark.parametrize(("paper", "sheets"), [("4x6", 5), ("a4", 2)])
def test_a_long_pdf_is_sent_from_a_file(api, house, monkeypatch, paper, sheets):
    monkeypatch.setattr("packages_app.bench.papers.MAX_LABELS_IN_MEMORY", 4)
    monkeypatch.setattr("packages_app.bench.papers.LABELS_PER_PART", 2)
    batch = send(api, [details(f"REF{number}") for number in range(5)]).json()
    reply = api.get(f"/api/v1/batches/{batch['id']}/labels.pdf", {"paper": paper})
    assert (reply.streaming, "no-store" in reply["Cache-Control"], reply["Labelkeep-Stopped"]) == (True, True, "0")
    pdf = reply.getvalue()
    texts = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]
    assert (len(texts), int(reply["Content-Length"])) == (sheets, len(pdf))
    assert all(f"REF{number}" in "".join(texts) for number in range(5))
