"""Markup, formulas, printer commands and line breaks go into every field, and must come out of everything as text."""

import csv
import io
import json
import logging
import re
import zipfile
from html.parser import HTMLParser

import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from standardwebhooks import Webhook

from fallback_worker.monitoring.alerts import evaluation
from fallback_worker.monitoring.alerts import sending as alerts
from fallback_worker.webhooks import sending as webhooks
from labelkeep.logs import Formatter
from labels import tracking
from labels.models import Printer, Provider, Tracking
from packages_app.models import ApiToken, Batch, Bench, BoxPreset, Package, Sender
from tests.fallback_worker.conftest import alive, hook, mail  # noqa: F401
from tests.fallback_worker.webhooks.conftest import make_endpoint  # noqa: F401
from tests.packages_app.batches.pages import buy, pages_of
from tests.packages_app.conftest import api, sender  # noqa: F401
from tests.packages_app.samples import RECIPIENT, SENDER, typed
from tests.support import print_dialog
from tests.support.raw_server import RawServer

# ruff: noqa: F811
NASTY = "=1+1\"'><script zz>^XZ\r\nBcc: x"
ONE_LINE = " ".join(NASTY.split())
FREE = dict.fromkeys(("name", "company", "street1", "street2", "city"), NASTY)
CHECKED = dict.fromkeys(("number", "district", "state", "postal_code", "country", "phone", "email", "tax_id"), NASTY)
PICTURES_ONLY = re.compile(rb"(\^XA\^PW\d+\^LL\d+\n(\^FO0,\d+\^GFA,[\d,]+:Z64:[\w+/=]+:\w{4}\^FS\n)+\^XZ\n)+")


def answer(request):
    if request.path == "/rates":
        request.reply(200, {"rates": [{"carrier": NASTY, "service": NASTY, "amount": "5", "currency": "USD"}]})
    elif request.path.startswith("/tracking"):
        request.reply(200, {"status": "in_transit", "events": [{"at": NASTY, "description": NASTY, "place": NASTY}]})
    elif request.path != "/labels" or b"refuse" in request.body:
        request.reply(422, {"message": NASTY})
    else:
        request.reply(201, {"tracking_number": f"=1<script zz>^XZ{json.loads(request.body)['key'][:4]}"})


def order(reference, **recipient):
    return {"reference": f"{NASTY} {reference}", "recipient": RECIPIENT | FREE | recipient, "weight_g": 500}


def order_file():
    text = io.StringIO()
    header = ["Order", "Name", "Company", "Address", "City", "State", "Zip", "Weight", "SKU", "Item name", NASTY]
    good = [f"{NASTY} file", *[NASTY] * 4, "ME", "04101", "1 kg", *[NASTY] * 3]
    csv.writer(text).writerows([header, good, [NASTY] * len(header)])
    return SimpleUploadedFile("=1+1<script zz>.csv", text.getvalue().encode())


class Markup(HTMLParser):
    """Finds the elements and attributes that came from `NASTY`."""

    def __init__(self, page):
        super().__init__()
        self.injected = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        if any(name == "zz" or set(name) & set("\"'<") for name, _ in attrs):
            self.injected.append(self.get_starttag_text())


def checked(reply):
    where = reply.request["PATH_INFO"]
    assert reply.status_code < 400, (where, reply.text[:2000])
    assert not re.search(r"[\r\n<]", "".join(reply.headers.values())), where
    if "html" in reply.get("Content-Type", ""):
        assert Markup(reply.text).injected == [], where
    return reply


@pytest.fixture
def site(admin_client, api, sender, make_provider, make_endpoint, hook):
    Sender.objects.update(title=NASTY, address_fields=SENDER | dict.fromkeys(FREE, ONE_LINE))
    Bench.objects.create(name=NASTY)
    Printer.objects.create(name=NASTY)
    BoxPreset.objects.create(name=NASTY, length_mm=100, width_mm=100, height_mm=100)
    ApiToken.objects.update(name=NASTY)
    hook.secret = make_endpoint(NASTY, hook.url).secret
    with RawServer(answer) as carrier:
        provider = make_provider(NASTY, carrier, is_default=True)
        make_provider(f"{NASTY} own")

        def post(path, body):
            return checked(api.post(f"/api/v1/{path}", body, content_type="application/json")).json()

        line = {"description": NASTY, "sku": NASTY, "quantity": 1, "unit_value": "1", "unit_weight_g": 1}
        customs = {"currency": "USD", "lines": [line | {"origin_country": "US"}]}
        extras = {"invoice_number": NASTY, "notes": [NASTY], "sender": NASTY, "customs": customs}
        post("packages", order("house") | extras | {"provider": f"{NASTY} own"})
        post("packages", order("refuse") | extras)
        post("batches", {"title": NASTY, "packages": [order("row"), order("bad", **CHECKED) | {"service": NASTY}]})
        form = typed(**FREE, reference=f"{NASTY} form", provider=provider.pk, sender=sender.pk)
        checked(admin_client.post("/register/", form | CHECKED | {"weight": NASTY}))
        checked(admin_client.post("/register/", form, follow=True))
        columns = admin_client.post("/batches/new/", {"file": order_file()}).url
        checked(admin_client.get(columns))
        checked(admin_client.post(columns, {"currency": "USD"}, follow=True))
        preview = columns.removesuffix("columns/")
        for path in (preview, f"{preview}rows/", f"{preview}discard/"):
            checked(admin_client.get(path))
        checked(buy(admin_client, preview))
        yield
    assert Package.objects.filter(status="ready").count() == 4


def ready():
    return list(Package.objects.filter(status="ready").select_related("label"))


def test_the_check_sees_injected_markup():
    for page in (f"<p>{NASTY}</p>", f'<p title="{NASTY}">', f"<p title='{NASTY}'>"):
        assert Markup(page).injected


def test_pages_papers_spreadsheets_and_headers(site, admin_client, api):
    def get(path, **query):
        return checked((api if path.startswith("/api/") else admin_client).get(path, query, follow=True))

    truck = admin_client.post("/handovers/", {"name": NASTY}).url
    for package in ready():
        checked(admin_client.post(f"/packages/{package.pk}/print/", follow=True))
    assert "&lt;script zz&gt;" in checked(admin_client.get("/bench/printed/", headers={"HX-Request": "true"})).text
    print_dialog.answer(admin_client)
    for package in ready():
        for page in ("/scan/", truck):
            checked(admin_client.post(page, {"code": package.reference}, follow=True))
    checked(admin_client.post("/scan/", {"code": NASTY * 2}, follow=True))
    Tracking.objects.update(due_at=timezone.now())
    assert tracking.refresh_due()

    pages = ["/", "/register/", "/packages/", "/batches/", "/handovers/", truck, f"{truck}close/", "/status/"]
    pages += ["/bench/", "/printers/", *(batch.get_absolute_url() for batch in Batch.objects.all())]
    for package in Package.objects.all():
        pages += [package.get_absolute_url(), f"/packages/{package.pk}/{'again' if package.printed_at else 'fix'}/"]
    for page in pages:
        assert "&lt;script zz&gt;" in get(page).text, page
    get("/packages/", q=NASTY)
    get("/address-book/", name="11script")
    for model in admin.site._registry:
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        if link := re.search(rf'href="({listing}\d+/change/)', get(listing).text):
            get(link[1])

    checked(admin_client.post(f"{truck}close/", follow=True))
    batches = [f"/api/v1/batches/{batch.pk}" for batch in Batch.objects.all()]
    packages = [f"/api/v1/packages/{package.pk}" for package in ready()]
    pdfs = [f"{path}/{paper}.pdf" for path in packages for paper in ("label", "ticket")]
    pdfs += [f"/packages/{Package.objects.get(reference__endswith='file').pk}/slip.pdf", f"{truck}list.pdf"]
    for path in pdfs:
        assert "<scriptzz>^XZ" in "".join("".join(pages_of(get(path))).split()), path
    for path in [f"{packages[0]}/label.zpl", *(f"{batch}/labels.zpl" for batch in batches)]:
        assert PICTURES_ONLY.fullmatch(get(path, slips=True).content), path

    for batch in batches:
        rows = list(csv.reader(io.StringIO(get(f"{batch}/results.csv").content.decode("utf-8-sig"), newline="")))
        assert len(rows) == 1 + Package.objects.filter(batch=batch.rpartition("/")[2]).count() > 1
        assert {cell[:3] for row in rows for cell in row if "script" in cell} == {"'=1"}
        with zipfile.ZipFile(io.BytesIO(get(f"{batch}/results.xlsx").content)) as book:
            assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
            assert b"&lt;script zz&gt;" in b"".join(map(book.read, book.namelist()))


def test_webhooks_mail_and_logs(site, api, hook, alive, mail, clock, caplog):
    webhooks.send_due()
    told = [Webhook(hook.secret).verify(each.body, dict(each.headers))["data"] for each in hook.requests]
    assert {f"{ONE_LINE} {name}" for name in ("house", "refuse", "row", "bad", "form", "file")} <= {
        data.get("reference") for data in told
    }

    mail.channel()
    Provider.objects.update(paused=True)
    checked(api.post("/api/v1/packages?wait=0", order("waits"), content_type="application/json"))
    with caplog.at_level(logging.INFO):
        for _ in range(3):
            evaluation.evaluate()
            alerts.send_due()
            clock.shift(60)

    assert f"Labelkeep: {ONE_LINE} is paused with labels waiting" in mail.subjects
    assert {(each["Bcc"], each.get_content_type()) for each in mail.inbox} == {(None, "text/plain")}
    log = "\n".join(map(Formatter("RECORD %(message)s").format, caplog.records))
    assert "Bcc" in log
    assert [line for line in log.splitlines() if not line.startswith(("RECORD ", "    "))] == []
