"""Time the type-ahead among many packages, and a pasted address: python -m benchmarks.entry [PACKAGES]"""

import os
import statistics
import sys
import tempfile
import timeit
from functools import partial

import django
from django.core.management import call_command

from packages_app.packages.shipment_input import ShipmentInput

ADDRESS = {"name": "Ada Quill", "street1": "90 Church St", "city": "New York", "state": "NY", "postal_code": "10007"}
# Ten first names, so that two letters match a tenth of everything. One package in ten went to the same company.
MADE_UP = {
    "id": "n",
    "label_id": "NULL",
    "recipient_fields": "json_set(recipient_fields, '$.name', 'Customer ' || (n % 300000))",
    "search_name": "char(97 + n % 10) || 'da' || (n % 300000)",
    "search_surname": "'quill' || (n % 5000)",
    "search_company": "CASE WHEN n % 10 THEN '' ELSE 'acme' END",
    "search_postcode": "10000 + n % 40000",
}


def fill(count: int) -> None:
    from django.db import connection

    from labels.models import Provider
    from labels.purchase.provider_changes import save_provider
    from packages_app.models import Package
    from packages_app.packages.registration import register
    from packages_app.packages.senders import save_sender

    save_sender(ADDRESS | {"country": "US"})
    save_provider(Provider(name="own", kind="house"))
    register(ShipmentInput.from_json({"recipient": ADDRESS | {"country": "US"}, "weight_g": 500}))
    columns = [field.column for field in Package._meta.concrete_fields]
    values = ", ".join(MADE_UP.get(column, f'"{column}"') for column in columns)
    keys = "search_name, search_surname, search_company, search_postcode"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -400000")
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
            f"INSERT INTO packages_app_package ({', '.join(map(connection.ops.quote_name, columns))}) "
            f"SELECT {values} FROM numbers, (SELECT * FROM packages_app_package WHERE id = 1)"
        )
        cursor.execute(
            f"INSERT INTO packages_app_contact (key, package_id, {keys}) "
            f"SELECT id, id, {keys} FROM packages_app_package WHERE id % 7 = 0"
        )
    connection.close()


def measure() -> None:
    from packages_app.packages.autofill.address_book import suggest
    from packages_app.packages.autofill.address_parser import parse_address

    jobs = {f"suggest {text}": partial(suggest, text) for text in ("ad", "ada12", "qu", "acme", "10", "zz")}
    texts = {
        "an address": ", ".join(ADDRESS.values()),
        "digits": "1 " * 500,
        "streets": "1 st " * 200,
        "a word": "a" * 1000,
    }
    jobs |= {f"paste {name}": partial(parse_address, text, "US") for name, text in texts.items()}
    for name, job in jobs.items():
        print(f"{name:20} {statistics.median(timeit.repeat(job, number=1, repeat=7)) * 1000:7.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(LABELKEEP_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="labelkeep.settings", DATABASE_URL="")
        django.setup()
        call_command("migrate", verbosity=0)
        fill(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        measure()
