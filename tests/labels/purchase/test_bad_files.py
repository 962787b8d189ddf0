import base64

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from labels.models import Status
from labels.purchase import actions
from tests.labels.documents.helpers import encoded
from tests.support.labels import fresh, new_label, run_for
from tests.support.pdfs import pdf_of
from tests.support.raw_server import RawServer


def locked_pdf():
    canvas = Canvas(None, encrypt="secret")
    canvas.drawString(20, 20, "Ada Quill")
    return canvas.getpdfdata()


FILES = {
    "prints blank": pdf_of(b""),
    "picture is blank": encoded(Image.new("L", (80, 120), 255)),
    "content is damaged": pdf_of(b"rubbish", b"/Filter/FlateDecode"),
    "ZPL": b"^XA^FO50,50^FDAda^FS^XZ",
    "password": locked_pdf(),
}


def test_a_check_that_crashes_loses_neither_the_purchase_nor_its_file(make_provider, clock, label_pdf, monkeypatch):
    def out_of_memory(content, source):
        raise MemoryError

    monkeypatch.setattr("labels.documents.check_file", out_of_memory)
    bought = {"tracking_number": "T1", "label_pdf": base64.b64encode(label_pdf).decode()}
    with RawServer(lambda request: request.reply(201, bought)) as raw:
        provider = make_provider("acme", raw)
        label = new_label(provider)
        run_for(clock, 1, provider)
    assert (fresh(label).status, label.tracking_number) == (Status.READY, "T1")


@pytest.mark.parametrize(("cause", "lookup"), [*((cause, False) for cause in FILES), ("ZPL", True)])
def test_a_bad_file_in_the_purchases_reply_is_missing_for_its_true_cause(make_provider, clock, cause, lookup):
    def answer(request):
        bought = {"tracking_number": "T1", "label_pdf": base64.b64encode(FILES[cause]).decode()}
        request.reply(*((201, bought) if request.command == "POST" else (404,)))

    with RawServer(answer) as raw:
        provider = make_provider("acme", raw, lookup=lookup)
        label = new_label(provider)
        for _ in range(2):
            run_for(clock, 480, provider, tick_s=60)
            assert (fresh(label).status, label.reason_code) == (Status.NEEDS_ATTENTION, "file_missing")
            assert cause in label.last_error
            assert "no address" not in label.last_error
            actions.retry_now(label, "admin")
    assert [request.command for request in raw.requests].count("POST") == 1
