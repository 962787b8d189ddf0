"""Real processes, judged by the carrier's own ledger."""

import json
import re
import shutil
import sqlite3
import subprocess
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.support.product import RECIPIENT, table_for, wait_until
from tests.support.programs import require

ADMIN = "from django.contrib.auth.models import User; User.objects.create_superuser('root', password='a long password')"
HOUSE = {"name": "own", "kind": "house"}


def done(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def query(product, sql):
    with closing(sqlite3.connect(product.data / "labelkeep.sqlite3")) as database, database:
        return database.execute(sql).fetchall()


def send(product, path, fields, **options):
    product.http.get(product.url + path)
    token = {"csrfmiddlewaretoken": product.http.cookies["csrftoken"]}
    reply = product.http.post(product.url + path, data=fields | token, **options)
    assert reply.ok, reply.text
    return reply.text


def test_a_backup_from_the_middle_of_a_batch_restores_with_nothing_bought_twice(product, gated_carrier):
    product.configure(table_for(gated_carrier, idempotent=True, lookup=True, max_concurrency=2))
    done(product.run_django(ADMIN))
    server = product.serve()
    earlier = product.register()
    wait_until(lambda: product.status(earlier) == "ready")
    gated_carrier.hold("POST", "/labels")
    rows = [{"reference": f"B-{number}", "recipient": RECIPIENT, "weight_g": 500} for number in range(10)]
    product.api("POST", "/batches", params={"wait": 0}, json={"packages": rows})
    wait_until(lambda: len(gated_carrier.held) == 2)
    file = done(product.run("backup", str(product.folder)))
    gated_carrier.release()
    later = product.register()
    wait_until(lambda: not query(product, "SELECT 1 FROM labels_label WHERE status = 'pending'"))
    number = product.api("GET", f"/packages/{later['id']}")["tracking_number"]
    assert "Another Labelkeep is running" in product.run("restore", file).stderr
    server.stop()

    assert "Buying is paused" in done(product.run("restore", file))
    assert "paused after a restore" in product.run("doctor").stdout
    assert query(product, "SELECT count(*) FROM packages_app_missingpackage WHERE change = 'bought'") == [(10,)]
    assert query(product, "SELECT max(last) FROM labels_serial") == [(0,)]  # Nothing had to be guessed.
    calls = len(gated_carrier.ledger.calls)
    product.serve()
    body = {"reference": later["reference"], "recipient": RECIPIENT, "weight_g": 500}
    resent = product.http.post(
        f"{product.url}/api/v1/packages", json=body, headers={"Authorization": f"Bearer {product.token}"}
    )
    assert (resent.status_code, resent.json()["tracking_number"]) == (409, number)
    new = product.register()
    assert (new["status"], len(gated_carrier.ledger.calls)) == ("pending", calls)
    assert new["id"] > later["id"]

    send(product, "/sign-in/", {"username": "root", "password": "a long password"})
    missing_csv = product.http.get(f"{product.url}/admin/backup/restore/missing.csv").text
    assert f"registered,{later['id']},{later['reference']},ready" in missing_csv
    send(product, "/admin/backup/restore/", {"understood": "on", "trust_new": "on"})
    wait_until(lambda: not query(product, "SELECT 1 FROM labels_label WHERE status = 'pending'"))

    assert product.status(new) == "ready"
    assert Counter(Counter(sale.reference for sale in gated_carrier.ledger.sales).values()) == {1: 13}
    held = dict(query(product, "SELECT reference, tracking_number FROM labels_label WHERE status = 'ready'"))
    sold = {sale.reference: sale.tracking_number for sale in gated_carrier.ledger.sales}
    assert held | {later["reference"]: number} == sold
    assert later["reference"] not in held


def test_a_lost_site_comes_back_with_its_key_and_each_restore_starts_at_new_numbers(product, sandbox):
    product.configure(HOUSE, table_for(sandbox))
    file = Path(done(product.run("backup", f"{product.folder}/new/folder/")))
    assert file.parent == product.folder / "new" / "folder"
    key = (product.data / "secret_key").read_text()
    assert file.stat().st_mode & 0o077 == 0
    starts = [(0, 0)]
    for _ in range(2):
        shutil.rmtree(product.data)
        done(product.run("restore", str(file)))
        [(house,)] = query(product, "SELECT last FROM labels_serial WHERE series = 'LK'")
        [(package,)] = query(product, "SELECT seq FROM sqlite_sequence WHERE name = 'packages_app_package'")
        assert min(house - starts[-1][0], package - starts[-1][1]) >= 100_000
        starts.append((house, package))
    assert (product.data / "secret_key").read_text() == key
    done(product.run("restore", str(file)))  # Over a restored database, which cannot tell what is missing.
    assert query(product, "SELECT missing FROM backup_restore") == [(None,)]
    shutil.rmtree(next(product.data.glob("replaced-*")))

    (product.data / "labelkeep.sqlite3").write_bytes(b"ruined" * 1000)
    done(product.run("restore", str(file)))
    assert [path.read_bytes()[:6] for path in product.data.glob("replaced-*/labelkeep.sqlite3")] == [b"ruined"]


def test_a_damaged_or_newer_backup_is_refused_and_an_upgrade_is_backed_up_first(product):
    product.configure(HOUSE)
    query(product, "DELETE FROM django_migrations WHERE app = 'retention'")
    for table in ("policy", "erasure"):
        query(product, f"DROP TABLE retention_{table}")
    done(product.run("token", "another"))
    [good] = (product.data / "backups").glob("labelkeep-before-upgrade-*.zip")
    content = good.read_bytes()
    middle = len(content) // 2
    (product.folder / "cut.zip").write_bytes(content[:middle])
    (product.folder / "flipped.zip").write_bytes(content[:middle] + bytes(20) + content[middle + 20 :])
    with zipfile.ZipFile(product.folder / "format.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": 2}))
    query(product, "INSERT INTO django_migrations (app, name, applied) VALUES ('labels', '9999_future', '2099-01-01')")
    done(product.run("backup", "newer.zip"))
    before = (product.data / "labelkeep.sqlite3").read_bytes()

    for name, words in {"cut": "damaged", "flipped": "damaged", "format": "newer", "newer": "newer"}.items():
        refusal = product.run("restore", f"{name}.zip")
        assert re.fullmatch(f"Error: .* {words} .*nothing was changed.*\n", refusal.stderr)
    assert (product.data / "labelkeep.sqlite3").read_bytes() == before
    assert not list(product.data.glob("re*"))


def test_a_postgresql_dump_is_made_safe_by_one_command(product, postgresql_url):
    product.env["DATABASE_URL"] = postgresql_url
    product.configure(HOUSE)
    dump = str(product.folder / "site.dump")
    subprocess.run([require("pg_dump"), "-Fc", "-f", dump, postgresql_url], check=True)
    server = product.serve()
    forgotten = product.register()
    server.stop()
    subprocess.run([require("pg_restore"), "--clean", "-1", "-d", postgresql_url, dump], check=True)

    assert "Buying is paused" in done(product.run("restored"))
    product.serve()
    package = product.register()
    assert package["status"] == "pending"
    assert package["id"] > forgotten["id"]
