"""What the first release stored is all still there, after an upgrade and after a restore.

Only the API, the pages and the old schema are named here, so a rename in the code needs no change to these tests.
"""

import base64
import html
import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pypdfium2

from labelkeep.sandbox import Sandbox
from tests.support.product import wait_until
from tests.support.raw_server import RawServer, refusing_url
from tests.upgrade import old_site
from tests.upgrade.old_site import EXPECTED, FILES, PACKAGES, package

MAY_CHANGE = {"reason", "next_attempt_at"}  # Wording, and a time that is "now" for a label that is due.
LEASE_RAN_OUT = ("working", "in_doubt")  # The reason of the purchase in flight, if the server takes 10 s to start.
NOT_USERS_DATA = {"django_migrations", "django_content_type", "auth_permission", "sqlite_sequence"}
# The lease of the process that was storing a batch. A job takes its place, and stores the UNSTORED rows.
LEASES = {("packages_app_batch", "storing_until")}
CACHED_QUOTES = {("packages_app_draft", "pricing")}  # A preview asks for its prices again.
# A restore drops or reschedules rows of these tables. What it keeps of them is checked through the API and the pages.
CHANGED_BY_RESTORE = {
    "django_session",
    "packages_app_draft",
    "packages_app_unstoredrows",
    "packages_app_batch",
    "labels_label",
    "labels_printjob",
    "labels_tracking",
}
# These labels still wait for their printer, so they are not printed. Their history keeps when they were queued.
QUEUED = {path: old for path, old in PACKAGES.items() if old["reference"] == "BOXES" and old["printed_at"]}
SECONDS_FROM_QUEUED_TO_PRINTED = """
    SELECT (julianday(package.printed_at) - julianday(printout.at)) * 86400
    FROM packages_app_package package
    JOIN packages_app_printout printout ON printout.package_id = package.id AND printout.kind = 'label'
    JOIN labels_printjob job ON job.id = printout.job_id AND job.state = 'waiting'
    WHERE package.id = ?
"""
UNSTORED = [("UNSTORED-1", 1500), ("UNSTORED-2", 777), ("SO-31", 500), ("SO-32", None)]
RECIPIENT_AS_SENT = {name: text for name, text in package("PRINTED")["recipient"].items() if text}
IN_SITE_UNITS = {  # House labels are drawn afresh, and this site is in the US.
    "1.5 kg 3.31 lb": "3 lb 4.9 oz",
    "1.361 kg 3.00 lb": "3 lb",
    "900 g 1.98 lb": "1 lb 15.7 oz",
    "700 g 1.54 lb": "1 lb 8.7 oz",
    "30 x 20 x 10 cm": "11.8 x 7.87 x 3.94 in",
}
PAGES = {
    "/packages/": ["PENDING-NEW"],
    "/batches/1/": ["SO-3"],
    "/prints/1/": ["SO-1", "SO-2"],
    "/handovers/": ["Noon truck", "Evening truck"],
    "/handovers/1/": ["SHIPPED"],
    "/handovers/2/": ["Evening truck"],
    "/bench/": ["Bench 7"],
    "/printers/": ["Zebra by the door", "Test page", "Label for SO-1"],
    "/register/": ["Shoe box", "North shed"],
    "/address-book/?name=bea&q=bea": ["Bea Bookworm"],
}
ADMIN_PAGES = {
    "/status/": ["acme", "depot"],
    "/admin/labels/provider/": ["own", "acme", "post", "depot", "shippo", "shipengine", "karrio", "retired"],
    "/admin/labels/provider/1/change/": ["0614141"],
    "/admin/labels/provider/3/change/": ["20.5", "750.25"],
    "/admin/labels/estimate/": ["7.77"],
    "/admin/labels/provider/4/change/": [text for text in EXPECTED["dialect"].values() if text is not True],
    "/admin/packages_app/apitoken/": ["old shop"],
    "/admin/access/person/": ["maria", "olga", "gone"],
    "/admin/fallback_worker/endpoint/": ["warehouse-erp"],
    "/admin/fallback_worker/channel/": ["dock-chat", "dock-mail"],
    "/admin/fallback_worker/alert/": ["The account at slow needs an admin"],
}


def differences(old, new, path):
    """Where `new` lacks or contradicts something in `old`. It may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        names = [name for name in old if name not in MAY_CHANGE]
        return [each for name in names for each in differences(old[name], new.get(name, ...), f"{path} {name}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for pair in zip(old, new, strict=True) for each in differences(*pair, path)]
    return [] if old == new or (old, new) == LEASE_RAN_OUT else [f"{path}: {old!r} became {new!r}"]


def with_queued_unprinted(answer):
    if isinstance(answer, list):
        return [with_queued_unprinted(each) for each in answer]
    if not isinstance(answer, dict):
        return answer
    is_queued = "printed_at" in answer and f"/packages/{answer['id']}" in QUEUED
    return {name: with_queued_unprinted(value) for name, value in answer.items()} | (
        {"printed_at": None} if is_queued else {}
    )


def changed_answers(product, answers):
    expected = with_queued_unprinted(answers)
    return [each for path, old in expected.items() for each in differences(old, product.api("GET", path), path)]


def missing_from_pages(product, pages):
    missing = []
    for path, texts in pages.items():
        reply = product.http.get(product.url + path, allow_redirects=False)
        assert reply.status_code == 200, path
        missing += [(path, text) for text in texts if text not in html.unescape(reply.text)]
    return missing


def lost_values(old_database, product, ignored=()):
    kept = set().union(*old_site.stored_values(product.data / old_site.DATABASE).values())
    with closing(sqlite3.connect(old_database)) as connection, connection:
        for each in QUEUED.values():
            [(delay_s,)] = connection.execute(SECONDS_FROM_QUEUED_TO_PRINTED, [each["id"]])
            assert abs(delay_s) < 0.01  # The same moment, which its printout still holds.
            connection.execute("UPDATE packages_app_package SET printed_at = NULL WHERE id = ?", [each["id"]])
    old = old_site.stored_values(old_database, leaving_out=LEASES | CACHED_QUOTES)
    return {table: lost for table in old.keys() - NOT_USERS_DATA - set(ignored) if (lost := old[table] - kept)}


def get_with_token(product, path, token):
    return product.http.get(f"{product.url}/api/v1{path}", headers={"Authorization": f"Bearer {token}"})


def check_documents_and_pages(product):
    for path, pages in EXPECTED["documents"].items():
        for old, new in IN_SITE_UNITS.items():
            pages = [page.replace(old, new) for page in pages]
        with closing(pypdfium2.PdfDocument(get_with_token(product, path, product.token).content)) as document:
            assert [" ".join(page.get_textpage().get_text_bounded().split()) for page in document] == pages, path
    assert get_with_token(product, f"/packages/{package('ERASED')['id']}/label.pdf", product.token).status_code == 410
    assert get_with_token(product, "/packages", EXPECTED["revoked_token"]).status_code == 401

    old_site.sign_in(product, "maria")
    assert not missing_from_pages(product, ADMIN_PAGES)
    old_site.sign_in(product, "olga")
    details = {
        f"{path}/": [old["reference"], old["tracking_number"] if old["status"] == "ready" else ""]
        for path, old in PACKAGES.items()
    }
    assert not missing_from_pages(product, PAGES | details)


def test_an_upgraded_site_has_everything(product, tmp_path):
    old_site.prepare(product)
    with closing(sqlite3.connect(old_site.unpack(product.data))) as connection, connection:
        # As after a restore, which skips the numbers that may be on labels already.
        connection.execute("UPDATE sqlite_sequence SET seq = 5000 WHERE name = 'packages_app_package'")
    product.serve("--no-worker")

    assert not lost_values(old_site.unpack(tmp_path / "old"), product)
    assert not changed_answers(product, EXPECTED["api"])
    assert product.api("GET", "/packages")["count"] == len(PACKAGES)
    check_documents_and_pages(product)
    assert not missing_from_pages(
        product, {EXPECTED["preview"]: ["SO-21", "Ada Number22", "1 lb 5.6 oz", "1 lb 13.2 oz"]}
    )

    first = package("PRINTED")
    body = {"reference": "PRINTED", "recipient": RECIPIENT_AS_SENT, "weight_g": 1500, "provider": "acme"}
    headers = {"Authorization": f"Bearer {product.token}", "Idempotency-Key": "PRINTED"}
    repeated = product.http.post(f"{product.url}/api/v1/packages", json=body, headers=headers).json()
    assert repeated.get("id") == first["id"], repeated
    assert product.api("POST", "/packages", json=body | {"reference": "NEW", "provider": "own"})["id"] == 5001


def test_a_restored_backup_has_everything(product, tmp_path):
    old_site.prepare(product)
    restored = product.run("restore", shutil.copy(FILES / "backup.zip", tmp_path))  # It writes a note beside it.
    assert restored.returncode == 0, restored.stderr
    product.serve("--no-worker")

    # A restore drops previews and sessions, stores waiting rows, and doubts whatever was not bought yet.
    unfinished = {path for path, old in PACKAGES.items() if old["status"] in ("pending", "needs_attention")}
    progress = ("status", "reason_code", "price", "currency")
    answers = {
        path: {name: value for name, value in old.items() if path not in unfinished or name not in progress}
        for path, old in PACKAGES.items()
    }
    assert not changed_answers(product, answers)
    assert {product.api("GET", path)["status"] for path in unfinished} == {"pending", "needs_attention"}
    later = product.api("GET", "/packages", params={"offset": len(PACKAGES)})["items"]
    assert [(each["reference"], each["weight_g"]) for each in later] == UNSTORED
    assert not lost_values(old_site.unpack(tmp_path / "old"), product, ignored=CHANGED_BY_RESTORE)
    check_documents_and_pages(product)


def point_at(database, urls, nowhere):
    """The servers that the site knew are gone, and their ports may be anyone's now."""
    with closing(sqlite3.connect(database)) as connection, connection:
        for pk, name in connection.execute("SELECT id, name FROM labels_provider WHERE url != ''").fetchall():
            url = urls.get(name, nowhere)
            connection.execute("UPDATE labels_provider SET url = ?, mirrors = '[]' WHERE id = ?", [url, pk])
            connection.execute("UPDATE labels_attempt SET url = ? WHERE provider_id = ?", [url, pk])
        connection.execute("UPDATE labels_label SET file_url = ? WHERE file_url != ''", [nowhere])
        connection.execute("UPDATE labels_printer SET port = ?", [nowhere.rpartition(":")[2]])
        connection.execute("UPDATE fallback_worker_endpoint SET enabled = 0")
        connection.execute("UPDATE fallback_worker_webhookdelivery SET due_at = NULL")
        connection.execute("UPDATE fallback_worker_monitoring SET ping_url = ''")


def test_pending_labels_go_on_to_be_bought_once(product, tmp_path):
    old_site.prepare(product, minutes_later=15)
    database = old_site.unpack(product.data)
    with closing(sqlite3.connect(database)) as connection:
        [(pdf,)] = connection.execute("SELECT content FROM labels_labelfile LIMIT 1")
    parcel = {"barcode": "DEPOT0002", "by": "Depot Vans", "product": "Same day", "id": "p-2"}
    sold = {"parcel": parcel | {"label": base64.b64encode(pdf).decode()}}

    with (
        Sandbox(ledger_path=shutil.copy(FILES / "acme_ledger.sqlite3", tmp_path)) as acme,
        RawServer(
            lambda request: request.reply(200, sold) if request.command == "PUT" else request.reply(404)
        ) as depot,
        refusing_url() as nowhere,
    ):
        [lost_reply] = acme.ledger.numbers_for("PENDING-IN-DOUBT")
        before = Counter(sale.reference for sale in acme.ledger.sales)
        point_at(database, {"acme": acme.url, "depot": depot.url}, nowhere)
        server = product.serve()
        unbought = ["PENDING-NEW", "PENDING-IN-FLIGHT", "UNSTORED-1", "UNSTORED-2", "SO-31"]

        def ready():
            packages = product.api("GET", "/packages", params={"status": "ready"})["items"]
            found = {each["reference"]: each for each in packages}
            return found if found.keys() >= {*unbought, "PENDING-IN-DOUBT", "PENDING-DEPOT"} else None

        found = wait_until(ready)
        server.stop()

    assert Counter(sale.reference for sale in acme.ledger.sales) - before == dict.fromkeys(unbought, 1)
    for reference in unbought:
        assert [found[reference]["tracking_number"]] == acme.ledger.numbers_for(reference)
    assert found["PENDING-IN-DOUBT"]["tracking_number"] == lost_reply

    [purchase] = [request for request in depot.requests if request.command == "PUT"]
    assert purchase.path.startswith("/v2/parcels/")
    assert purchase.headers["X-Depot-Key"] == "depot secret"
    assert json.loads(purchase.body) == {"order": "PENDING-DEPOT", "kg": 1.5, "zip": "10007"}
    assert (found["PENDING-DEPOT"]["tracking_number"], found["PENDING-DEPOT"]["carrier"]) == ("DEPOT0002", "Depot Vans")
